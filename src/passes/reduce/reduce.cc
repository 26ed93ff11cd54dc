#include "passes/reduce/reduce.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/failure.h"
#include "base/parallel.h"
#include "base/stable_hash.h"
#include "ir/literal.h"
#include "ir/trip_count.h"
#include "passes/reduce/strategies.h"
#include "passes/verify/verify.h"
#include "rewrite/builder.h"
#include "rewrite/dead_code.h"

namespace hlotool {
namespace reduction {
namespace {

// Ops with calls unfolded, loop trips, parameters, elements, bytes of constants, and bytes of text.
// Each step lowers it, so the search ends.
using Weight = std::array<double, 6>;

Weight WeightOf(const Module& module, const std::string& text) {
  Weight weight = {};
  std::vector<double> unfolded;
  for (const Computation& computation : module.computations()) {
    double ops = 0;
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      const bool only_returns = id == module[module.entry].root && inst.opcode == Opcode::kTuple;
      ops += only_returns
                 ? 0.5
                 : (inst.opcode != Opcode::kParameter && inst.opcode != Opcode::kConstant ? 1 : 0);
      inst.ForEachCallee([&](CompId callee) { ops += unfolded[Index(callee)]; });
      weight[1] += static_cast<double>(TripCount(module, inst).value_or(0));
      weight[2] += inst.opcode == Opcode::kParameter && !inst.shape->is_scalar() ? 1 : 0;
      weight[3] += static_cast<double>(inst.shape->ByteSize().value_or(0));
      weight[4] += std::ranges::any_of(inst.Get(attr::kValue).bytes(), std::identity()) ? 1 : 0;
    }
    unfolded.push_back(ops);
  }
  weight[0] = unfolded[Index(module.entry)];
  weight[5] = static_cast<double>(text.size());
  return weight;
}

struct Candidate {
  Module module;
  std::string text;
  Weight weight;
  size_t first_edit = 0;
};

class Search {
 public:
  Search(const Module& module, const ReduceOptions& options)
      : options_(options), best_(Spelled(module)) {}

  ReduceProgress Run() {
    if (!best_)
      throw Failure("the module cannot be written in that form; --to hlo can hold any module");
    if (!Passes(*best_))
      throw Failure(
          "the test does not pass on the module as it is, so there is nothing to keep\n"
          "it must exit with 0 while the fault is there");
    if (Passes(*Spelled(EmptyModule())))
      throw Failure(
          "the test also passes on a module that does nothing, so it does not look for the fault");
    if (options_.anonymizes) {
      best_ = Tidied(best_->module);
      if (!best_ || !Passes(*best_))
        throw Failure("the test no longer passes once the names and metadata are gone");
    }
    options_.on_best(best_->text);
    // After any success the larger steps may work again, and are the cheapest way on.
    for (bool is_smaller = true; is_smaller;) {
      is_smaller = false;
      for (const Strategy& strategy : ShrinkingStrategies()) {
        const double ops = best_->weight[0];
        is_smaller |= Exhaust(strategy);
        if (strategy.takes_one_at_a_time && best_->weight[0] < ops) break;
      }
    }
    for (const Strategy& strategy : AnonymizingStrategies()) {
      if (options_.anonymizes) Exhaust(strategy);
    }
    return Progress();
  }

 private:
  static Module EmptyModule() {
    Module module;
    module.header.name = "empty";
    Rewriter rewriter(module);
    Builder builder = Builder::AtEnd(rewriter, rewriter.AddComputation("main"));
    rewriter.SetEntry(builder.Finish(builder.Parameter(0, Shape::Array(ElementType::kF32), "x")));
    rewriter.Finish();
    module.header.entry_layout = module.SignatureOf(module.entry);
    return module;
  }

  ReduceProgress Progress() const { return {tries_, CountOps(best_->module)}; }

  std::optional<Candidate> Spelled(Module module) const {
    Diagnostics found;
    VerifyModule(module, {}, found);
    const std::optional<std::string> text =
        found.has_errors() ? std::nullopt : WriteModule(module, options_.form, found);
    if (!text) return std::nullopt;
    const Weight weight = WeightOf(module, *text);
    return Candidate{std::move(module), *text, weight};
  }

  std::optional<Candidate> Tidied(Module module) const {
    DropDeadCode(module);
    if (options_.anonymizes) RemoveNames(module);
    return Spelled(std::move(module));
  }

  bool Passes(const Candidate& candidate) {
    ++tries_;
    return options_.passes(candidate.text);
  }

  // None if it is invalid, no smaller, or known to fail.
  std::optional<Candidate> Edited(const Strategy& strategy, size_t first, size_t count) const {
    Module module = best_->module;
    Chooser chooser(first, count);
    strategy.edit(module, chooser);
    std::optional<Candidate> candidate = Tidied(std::move(module));
    if (!candidate || candidate->weight >= best_->weight || CountOps(candidate->module) == 0 ||
        failed_.contains(StableHash(candidate->text)))
      return std::nullopt;
    candidate->first_edit = first;
    return candidate;
  }

  size_t CountEdits(const Strategy& strategy) const {
    Module module = best_->module;
    Chooser chooser(0, 0);
    strategy.edit(module, chooser);
    return chooser.offered();
  }

  // Takes the first that passes, so that the outcome does not depend on which test ends first.
  bool AdoptFirstToPass(std::vector<Candidate>& batch) {
    bool is_adopted = false;
    RunInOrder(batch.size(), batch.size(), [&](size_t i) -> Delivery {
      return [&, i, passes = options_.passes(batch[i].text)] {
        ++tries_;
        if (!passes) failed_.insert(StableHash(batch[i].text));
        if (passes && !std::exchange(is_adopted, true)) {
          best_ = std::move(batch[i]);
          options_.on_best(best_->text);
        }
        options_.on_try(Progress());
      };
    });
    return is_adopted;
  }

  // Tries all of its edits at once, then each half of them, and so on.
  bool Exhaust(const Strategy& strategy) {
    bool is_smaller = false;
    size_t edits = CountEdits(strategy);
    for (size_t chunk = strategy.takes_one_at_a_time ? 1 : edits; edits > 0;
         chunk = (std::min(chunk, edits) + 1) / 2) {
      for (size_t first = 0; first < edits;) {
        std::vector<Candidate> batch;
        for (; first < edits && batch.size() < options_.jobs; first += chunk) {
          if (std::optional<Candidate> candidate = Edited(strategy, first, chunk))
            batch.push_back(*std::move(candidate));
        }
        if (batch.empty() || !AdoptFirstToPass(batch)) continue;
        if (strategy.takes_one_at_a_time) return true;
        is_smaller = true;
        first = best_->first_edit;
        edits = CountEdits(strategy);
      }
      if (chunk == 1) break;
    }
    return is_smaller;
  }

  const ReduceOptions& options_;
  std::optional<Candidate> best_;
  std::set<std::string> failed_;
  size_t tries_ = 0;
};

}  // namespace
}  // namespace reduction

size_t CountOps(const Module& module) {
  return std::ranges::count_if(module.instructions(), [](const Instruction& inst) {
    return inst.opcode != Opcode::kParameter && inst.opcode != Opcode::kConstant &&
           (inst.opcode != Opcode::kTuple || !inst.operands.empty());
  });
}

ReduceProgress ReduceModule(const Module& module, const ReduceOptions& options) {
  return reduction::Search(module, options).Run();
}

}  // namespace hlotool
