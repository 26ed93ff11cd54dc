#include "passes/diff/comparison.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "passes/stats/cost.h"

namespace hlotool {
namespace {

using Unit = CostChange::Unit;

std::vector<CostChange> CostChanges(const Cost& before, const Cost& after) {
  std::map<std::string_view, CostChange> collectives;
  for (const CollectiveCost& one : before.collectives) {
    collectives[one.kind].before = one.count;
    collectives[one.kind].bytes_before = one.bytes;
    collectives[one.kind].instructions_before = one.instructions;
  }
  for (const CollectiveCost& one : after.collectives) {
    collectives[one.kind].after = one.count;
    collectives[one.kind].bytes_after = one.bytes;
    collectives[one.kind].instructions_after = one.instructions;
  }
  std::vector<CostChange> changes;
  for (auto& [kind, change] : collectives) {
    change.name = kind;
    change.unit = Unit::kCount;
    changes.push_back(change);
  }
  changes.push_back({"flops", Unit::kAmount, before.flops, after.flops});
  changes.push_back(
      {"transcendentals", Unit::kAmount, before.transcendentals, after.transcendentals});
  changes.push_back({"bytes_accessed", Unit::kBytes, before.bytes_accessed, after.bytes_accessed});
  changes.push_back({"peak_memory", Unit::kBytes, before.peak_memory, after.peak_memory});
  std::erase_if(changes, [](const CostChange& one) {
    return one.before == one.after && one.bytes_before == one.bytes_after &&
           one.instructions_before == one.instructions_after;
  });
  return changes;
}

ComparedModule Introduce(const CanonicalForm& form) {
  const Module& module = form.module;
  return {module.source()->name(), std::string(module.header.name), form.Fingerprint(),
          module.instructions().size()};
}

void AddChanges(const CanonicalForm& before, const CanonicalForm& after, size_t most,
                Comparison& comparison) {
  std::vector<Change> changes = Diff(before, after);
  SubjectPlaces olds(before.module);
  SubjectPlaces news(after.module);
  comparison.changes.reserve(std::min(changes.size(), most));
  for (Change& change : changes) {
    ++comparison.counts[static_cast<size_t>(change.kind)];
    if (comparison.changes.size() == most) continue;
    comparison.changes.push_back({change.kind, change.rank == Change::Rank::kConsequence,
                                  olds.Of(change.before), news.Of(change.after),
                                  std::move(change.differences)});
  }
}

void RunTogether(std::initializer_list<std::function<void()>> jobs) {
  RunInOrder(jobs.size(), 0, [&](size_t index) -> Delivery {
    std::data(jobs)[index]();
    return [] {};
  });
}

}  // namespace

Comparison CompareModules(const Module& before, const Module& after, size_t most_changes,
                          Breakdown by) {
  std::optional<CanonicalForm> old_form;
  std::optional<CanonicalForm> new_form;
  RunTogether({[&] { old_form.emplace(before); }, [&] { new_form.emplace(after); }});
  Comparison result = {.before = Introduce(*old_form), .after = Introduce(*new_form)};
  if (HasElidedValues(before) || HasElidedValues(after))
    result.notes.emplace_back("the values of constants written as {...} could not be compared");
  if (old_form->whole == new_form->whole) return result;

  Cost old_cost;
  Cost new_cost;
  std::vector<Share> old_shares;
  std::vector<Share> new_shares;
  const auto measure = [by](const Module& module, Cost& cost, std::vector<Share>& shares) {
    const CostModel model(module, CostModel::Keep::kOwnWork);
    cost = model.Totals();
    shares = SharesOf(model, by, nullptr);
  };
  RunTogether({[&] { AddChanges(*old_form, *new_form, most_changes, result); },
               [&] { measure(before, old_cost, old_shares); },
               [&] { measure(after, new_cost, new_shares); }});
  result.by = by;
  result.shares = ShareChanges(old_shares, new_shares, by);
  result.costs = CostChanges(old_cost, new_cost);
  if (old_cost.awaits_partitioning || new_cost.awaits_partitioning)
    result.notes.emplace_back(
        "partitioning will add collectives; compare the optimized modules to see them");
  if (!old_cost.unknown_loops.empty() || !new_cost.unknown_loops.empty())
    result.notes.emplace_back("costs count one trip of each loop whose trip count is unknown");
  if (result.costs.size() == 1 && old_cost.peak_memory != new_cost.peak_memory)
    result.notes.emplace_back("peak memory also depends on the order of instructions in each file");
  if (before.header.knows_device_counts != after.header.knows_device_counts &&
      old_form->header != new_form->header) {
    result.notes.emplace_back(
        "a proto holds no replica_count, num_partitions or allow_spmd_sharding_propagation_*");
  }
  return result;
}

bool DiffReport::equal() const {
  return only_before.empty() && only_after.empty() &&
         std::ranges::all_of(comparisons, &Comparison::equal);
}

void DiffReport::SortLargestFirst() {
  std::ranges::stable_sort(comparisons, std::greater(), [](const Comparison& one) {
    return std::max(one.before.instruction_count, one.after.instruction_count);
  });
}

}  // namespace hlotool
