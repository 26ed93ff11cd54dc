#include "stablehlo/import/repeated_ops.h"

#include <algorithm>
#include <bit>

#include "base/byte_scan.h"

namespace hlotool::mlir {
namespace {

constexpr size_t kMostRepeatSlots = 4096;

}  // namespace

RepeatedOps::RepeatedOps(const Tree& tree, const Module& module, size_t value_count)
    : tree_(tree),
      module_(module),
      slots_(std::bit_ceil(std::min(value_count + 1, kMostRepeatSlots))) {}

bool RepeatedOps::IsPlain(const Op& op) {
  using enum Role;
  if (op.name == nullptr || op.name->row == nullptr || op.results.count != 1 ||
      !op.regions.empty() || op.operands.size() > kMostOperands || op.fields.size() > kMostFields)
    return false;
  const Role role = op.name->row->role;
  return role == kOp || role == kConstant || role == kBroadcast || role == kFixedResult ||
         role == kSlice || role == kPad || role == kDot || role == kCall;
}

const RepeatedOps::Made* RepeatedOps::Find(const Op& op) {
  if (op.twin == 0 || slots_.size() == 1) return FindByKey(op);
  if (op.twin >= by_twin_.size()) by_twin_.resize(2 * size_t{op.twin});
  const Made*& known = by_twin_[op.twin];
  return known != nullptr ? Follow(known) : known = FindByKey(op);
}

const RepeatedOps::Made* RepeatedOps::FindByKey(const Op& op) {
  size_t size = 0;
  uint64_t hash = 0;
  const auto add = [&](const void* address) {
    hash = std::rotl(hash, 19) + (key_[size++] = reinterpret_cast<uintptr_t>(address));
  };
  add(op.name);
  add(tree_.TypeOf(op.results[0]));
  for (const ValueId operand : op.operands) add(tree_.TypeOf(operand));
  for (const Field& field : op.fields) {
    add(field.name.data());
    add(field.value);
  }
  key_size_ = size;
  slot_ = MixHash(hash, size) & (slots_.size() - 1);
  if (last_ != nullptr && HasKey(last_->next)) return Follow(last_->next);
  return HasKey(slots_[slot_]) ? Follow(slots_[slot_]) : nullptr;
}

bool RepeatedOps::HasKey(const Made* made) const {
  if (made == nullptr || made->key.size() != key_size_) return false;
  uintptr_t differences = 0;
  for (size_t i = 0; i < key_size_; ++i) differences |= made->key[i] ^ key_[i];
  return differences == 0;
}

const RepeatedOps::Made* RepeatedOps::Follow(const Made* made) {
  if (last_ != nullptr) last_->next = made;
  Prefetch(made->next, 192);
  return last_ = made;
}

void RepeatedOps::Remember(const Op& op, std::span<const InstId> operands, size_t first) {
  const std::span<const Instruction> added = module_.instructions().subspan(first);
  if (added.size() > kMostInstructions) return;
  auto* const kept = arena_.Allocate<Made>(1);
  const std::span<const uintptr_t> key = arena_.KeepAll<uintptr_t>({key_.data(), key_size_});
  auto* const copies = arena_.Allocate<Instruction>(added.size());
  Made made = {.key = key, .instructions = {copies, added.size()}};
  absl::InlinedVector<uint8_t, 16> sources;
  for (size_t i = 0; i < added.size(); ++i) {
    const std::span<const InstId> own = added[i].operands;
    if (added[i].broken) return;
    auto* const places = arena_.Allocate<InstId>(own.size());
    for (size_t j = 0; j < own.size(); ++j) {
      const bool is_new = Index(own[j]) >= first;
      // Of an operand that the op has twice, only the place can tell which is meant.
      const bool is_in_place = std::ranges::equal(own, operands);
      if (!is_new && !is_in_place && std::ranges::count(operands, own[j]) != 1) return;
      const size_t place = is_in_place ? j : std::ranges::find(operands, own[j]) - operands.begin();
      places[j] = static_cast<InstId>(is_new ? operands.size() + Index(own[j]) - first : place);
    }
    std::construct_at(copies + i, added[i])->operands = {places, own.size()};
    for (const Attribute& attribute : added[i].attributes) {
      const auto field = std::ranges::find(op.fields, attribute.span.begin,
                                           [](const Field& one) { return one.span.begin; });
      const uint8_t other = attribute.span.begin == op.spans.opcode.begin ? kOpcodeSpan : kOwnSpan;
      sources.push_back(!attribute.span.known()
                            ? kOwnSpan
                            : (field != op.fields.end() ? field - op.fields.begin() : other));
    }
    made.with_operand_spans |=
        module_.spans(module_.IdOf(added[i])).operands != nullptr ? 1 << i : 0;
  }
  made.span_sources = arena_.KeepAll<uint8_t>(sources).data();
  slots_[slot_] = Follow(std::construct_at(kept, made));
}

std::span<const Attribute> RepeatedOps::Moved(std::span<const Attribute> attributes,
                                              const uint8_t*& span_sources, const Op& op) const {
  const std::span<const uint8_t> sources(
      std::exchange(span_sources, span_sources + attributes.size()), attributes.size());
  if (std::ranges::count(sources, kOwnSpan) == std::ssize(sources)) return attributes;
  auto* const moved = module_.store().Allocate<Attribute>(attributes.size());
  for (size_t i = 0; i < attributes.size(); ++i) {
    Span& span = std::construct_at(moved + i, attributes[i])->span;
    if (sources[i] != kOwnSpan)
      span = sources[i] == kOpcodeSpan ? op.spans.opcode : op.fields[sources[i]].span;
  }
  return {moved, attributes.size()};
}

}  // namespace hlotool::mlir
