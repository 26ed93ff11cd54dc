#include "stablehlo/bytecode/ops.h"

#include <utility>

#include "stablehlo/bytecode/tables.h"

namespace hlotool::mlir {
namespace {

// The parts that an op has.
enum OpPart : uint8_t {
  kHasAttributes = 0x01,
  kHasResults = 0x02,
  kHasOperands = 0x04,
  kHasSuccessors = 0x08,
  kHasRegions = 0x10,
  kHasUseListOrders = 0x20,
  kHasProperties = 0x40,
};

class OpDecoder {
 public:
  OpDecoder(Tree& tree, std::string_view file, Feed* feed)
      : tree_(tree), feed_(feed), tables_(tree, file), most_values_(file.size()) {}

  void ReadTop() {
    Bytes in = tables_.ops();
    const Region top = ReadBlock(in);
    const bool is_module =
        top.first != nullptr && top.first == top.last && top.first->role() == Role::kModule;
    if (feed_ != nullptr && (!is_module || top.first->regions.size() != 1)) feed_->Retract();
    if (is_module) return tree_.modules.push_back(top.first);
    const Op module = {.name = &tree_.NameOf("builtin.module"),
                       .regions = tree_.arena.KeepAll<Region>({&top, 1})};
    tree_.modules.push_back(tree_.arena.Keep(module));
  }

 private:
  static constexpr auto kUndefined = static_cast<ValueId>(UINT32_MAX);
  static constexpr int kDepthOfSymbols = 1;

  // The order of a value's uses means nothing to us.
  static void SkipUseListOrders(Bytes& in, size_t value_count) {
    for (size_t lists = value_count > 1 ? in.Count() : 1; lists > 0; --lists) {
      if (value_count > 1) in.Number();
      for (uint64_t count = in.FlaggedNumber().number; count > 0; --count) in.Number();
    }
  }

  ValueRange Define(TypeList types) {
    const ValueRange range = tree_.AddValues(types);
    for (size_t i = 0; i < types.size(); ++i) At(slots_, next_slot_++) = range[i];
    return range;
  }

  Region ReadRegion(Bytes& in) {
    const Nesting nesting(depth_, {});
    const uint64_t blocks = in.Number();
    if (blocks == 0) return {.arguments = tree_.AddValues({})};
    if (blocks > 1)
      Refuse("other-dialect"_code, {}, "a region has several blocks, which StableHLO never has");
    const size_t outer_size = slots_.size();
    const size_t outer_slot = std::exchange(next_slot_, outer_size);
    const uint64_t count = in.Number();
    if (count > most_values_) FailOnDamage("it has more values than bytes");
    most_values_ -= count;
    slots_.resize(outer_size + count, kUndefined);
    const Region region = ReadBlock(in);
    slots_.resize(outer_size);
    next_slot_ = outer_slot;
    return region;
  }

  Region ReadBlock(Bytes& in) {
    const auto [op_count, has_arguments] = in.FlaggedNumber();
    absl::InlinedVector<const Type*, 4> types(has_arguments ? in.Count() : 0);
    absl::InlinedVector<Argument, 4> details(types.size());
    for (size_t i = 0; i < types.size(); ++i) {
      const auto [type, has_location] = tables_.version() >= kOptionalArgumentLocations
                                            ? in.FlaggedNumber()
                                            : Bytes::Flagged{in.Number(), true};
      types[i] = tables_.TypeAt(type);
      if (has_location) details[i].location = tables_.LocationAt(in.Number());
    }
    if (has_arguments && tables_.version() >= kUseListOrders && in.Byte() != 0)
      SkipUseListOrders(in, types.size());
    Region region = tree_.OpenRegion(Define(types), details);
    const bool is_entry = depth_ == kDepthOfSymbols + 1 && is_in_entry_;
    const bool is_fed = is_entry || (depth_ == kDepthOfSymbols && feed_ != nullptr);
    if (is_entry) feed_->AddHead(*entry_, region);
    for (uint64_t i = 0; i < op_count; ++i) {
      ReadOp(in, region);
      if (is_fed && region.last != entry_) feed_->Add(*region.last);
    }
    if (depth_ == kDepthOfSymbols && entry_ != nullptr) ReadBodyOfEntry();
    tree_.CloseRegion(region);
    return region;
  }

  // The feed takes the entry last, so its body is put off. Returns whether this op is it.
  bool PutOffIfEntry(Op& op, Bytes& in) {
    if (feed_ == nullptr || depth_ != kDepthOfSymbols || entry_ != nullptr ||
        op.role() != Role::kFunction || op.Text("sym_name") != kEntryName ||
        !Bytes(in).FlaggedNumber().flag || tables_.version() < kSectionsForRegions)
      return false;
    entry_ = &op;
    body_of_entry_ = in;
    in.Number();
    in.Section();
    return true;
  }

  void ReadBodyOfEntry() {
    is_in_entry_ = true;
    entry_->regions = ReadRegions(body_of_entry_);
    is_in_entry_ = false;
    feed_->Add(*std::exchange(entry_, nullptr));
  }

  Fields Joined(Fields a, Fields b) {
    if (a.empty()) return b;
    std::vector<Field> all(b.begin(), b.end());
    all.insert(all.end(), a.begin(), a.end());
    return tree_.arena.KeepAll<Field>(all);
  }

  std::span<const ValueId> ReadOperands(Bytes& in) {
    const size_t count = in.Count();
    auto* const operands = tree_.arena.Allocate<ValueId>(count);
    for (size_t i = 0; i < count; ++i) {
      const std::span<const ValueId> visible = std::span(slots_).subspan(first_visible_slot_);
      operands[i] = At(visible, in.Number());
      if (operands[i] == kUndefined) FailOnDamage("a value is used before it is defined");
    }
    return {operands, count};
  }

  std::span<const Region> ReadRegions(Bytes& in) {
    const auto [count, is_isolated] = in.FlaggedNumber();
    Bytes own_section;
    const bool has_section = is_isolated && tables_.version() >= kSectionsForRegions;
    if (has_section) own_section = in.Section().second;
    const size_t outer = first_visible_slot_;
    if (is_isolated) first_visible_slot_ = slots_.size();
    absl::InlinedVector<Region, 2> regions;
    while (regions.size() < count) regions.push_back(ReadRegion(has_section ? own_section : in));
    first_visible_slot_ = outer;
    return tree_.arena.KeepAll<Region>(regions);
  }

  void ReadOp(Bytes& in, Region& region) {
    const Tables::OpEntry& entry = tables_.OpAt(in.Number());
    const uint8_t parts = in.Byte();
    Op& op = tree_.AddOp(region, entry.name);
    op.location = tables_.LocationAt(in.Number());
    if ((parts & kHasAttributes) != 0) op.fields = tables_.AttributeAt(in.Number())->fields;
    if ((parts & kHasProperties) != 0)
      op.fields = Joined(op.fields, tables_.PropertiesAt(in.Number(), entry));
    absl::InlinedVector<const Type*, 4> results;
    for (size_t count = (parts & kHasResults) != 0 ? in.Count() : 0; count > 0; --count)
      results.push_back(tables_.TypeAt(in.Number()));
    if ((parts & kHasOperands) != 0) op.operands = ReadOperands(in);
    if ((parts & kHasSuccessors) != 0) FailOnDamage("an op branches out of the only block");
    if ((parts & kHasUseListOrders) != 0) SkipUseListOrders(in, results.size());
    if ((parts & kHasRegions) != 0 && !PutOffIfEntry(op, in)) op.regions = ReadRegions(in);
    op.results = Define(results);
  }

  Tree& tree_;
  Feed* feed_;
  Tables tables_;
  // An operand is a place in here, counted from the nearest region that sees nothing outside it.
  // Each open region has a place for each of its values.
  std::vector<ValueId> slots_;
  size_t first_visible_slot_ = 0;
  size_t next_slot_ = 0;
  size_t most_values_;
  int depth_ = 0;
  Op* entry_ = nullptr;
  Bytes body_of_entry_;
  bool is_in_entry_ = false;
};

}  // namespace

void ReadBytecode(Tree& tree, std::string_view file, Feed* feed) {
  OpDecoder(tree, file, feed).ReadTop();
}

}  // namespace hlotool::mlir
