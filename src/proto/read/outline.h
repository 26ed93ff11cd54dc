// A binary module, taken apart without being decoded. A model repeats itself, so each distinct
// shape, metadata and set of attributes gets a number, and protobuf decodes it only once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/text_map.h"
#include "hlo.pb.h"

namespace hlotool::proto {

// Thrown where bytes turn out not to be the message that they should be.
struct Undecodable {};

void Decode(std::string_view bytes, google::protobuf::MessageLite& message);

using Ids = std::span<const int64_t>;

struct InstructionOutline {
  static constexpr uint32_t kNoMetadata = UINT32_MAX;

  std::string_view name;
  int64_t id = 0;
  const int64_t* references = nullptr;  // Operands, control predecessors and callees, end to end.
  uint32_t operand_count = 0;
  uint32_t predecessor_count = 0;
  uint32_t callee_count = 0;
  uint32_t shape = 0;
  uint32_t metadata = kNoMetadata;
  uint32_t form = 0;  // All its other fields, as an HloInstructionProto.

  Ids operands() const { return {references, operand_count}; }
  Ids predecessors() const { return {references + operand_count, predecessor_count}; }
  Ids callees() const { return {references + operand_count + predecessor_count, callee_count}; }
};

struct ComputationOutline {
  std::string_view name;
  std::string_view execution_thread;
  int64_t id = 0;
  int64_t root_id = 0;
  std::span<const InstructionOutline> instructions;
};

// Distinct encoded messages, numbered from 0.
class Encodings {
 public:
  // `keep` gives a lasting copy of bytes that are new.
  template <class Keep>
  uint32_t NumberOf(std::string_view bytes, Keep keep) {
    if (const uint32_t* const known = numbers_.Find(bytes)) return *known;
    return NumberOf(keep());
  }
  uint32_t NumberOf(std::string_view lasting) {
    return numbers_.Insert(lasting, static_cast<uint32_t>(size())).first;
  }

  size_t size() const { return numbers_.entries().size(); }
  std::string_view operator[](uint32_t number) const { return numbers_.entries()[number].key; }

 private:
  TextMap<uint32_t> numbers_;
};

// It points into `bytes`.
class ModuleOutline {
 public:
  explicit ModuleOutline(std::string_view bytes);

  pb::HloModuleProto header;  // Without computations.
  std::vector<ComputationOutline> computations;
  Encodings shapes;
  Encodings metadata;
  Encodings forms;

 private:
  ComputationOutline OutlineComputation(std::string_view bytes);
  InstructionOutline OutlineInstruction(std::string_view bytes);

  Arena arena_;
  std::vector<InstructionOutline> instructions_;
  std::array<std::vector<int64_t>, 3> references_;
  std::string form_;
};

}  // namespace hlotool::proto
