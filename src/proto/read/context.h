// What the parts of the protobuf reader share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "hlo.pb.h"
#include "ir/module.h"

namespace hlotool::proto {

// Thrown by whatever finds a value that a module cannot hold. Whoever catches it knows the place.
struct Refusal {
  Diagnostic diagnostic;
};

template <class... Args>
[[noreturn]] void Refuse(Code code, Pattern<Args...> pattern, const Args&... arguments) {
  throw Refusal{{.code = code, .message = Format<Args...>(pattern, arguments...)}};
}

// For an enum whose values run from 0 to `count` - 1.
inline int CheckedEnum(int value, size_t count, std::string_view field) {
  if (value < 0 || static_cast<size_t>(value) >= count)
    Refuse("proto-value"_code, "{} is not a known value of `{}`", value, field);
  return value;
}

template <class Numbers>
Dims ToDims(const Numbers& numbers) {
  return Dims(numbers.begin(), numbers.end());
}

struct Context {
  Context(EditableModule& module, Diagnostics& diagnostics, bool lenient)
      : module(module), diagnostics(diagnostics), lenient(lenient) {}

  std::string_view Keep(const std::string& text) const {
    return text.empty() ? std::string_view() : store.KeepText(text);
  }
  // Keeps `usable` in place of a name that HLO text cannot hold.
  std::string_view KeepName(std::string_view name, const std::string& usable) {
    if (name != usable && renamed++ == 0) first_renamed = {std::string(name), usable};
    return Keep(usable);
  }

  EditableModule& module;
  Diagnostics& diagnostics;
  bool lenient;
  bool inside_recipe = false;
  Store& store = module.store();

  // By payload id. Many instructions may share one, so each is kept once.
  std::vector<std::string_view> payloads;
  std::vector<const JsonOrText*> payload_configs;
  size_t renamed = 0;
  std::pair<std::string, std::string> first_renamed;
};

// graph.cc. `bytes` last as long as the module. Returns false, with an error, if there is no
// computation to be the entry. Throws Undecodable.
bool ReadModule(Context& context, std::string_view bytes);

// header.cc.
void ReadStackFrames(Context& context, const pb::StackFrameIndexProto& message);
void ReadHeader(Context& context, const pb::HloModuleProto& message);

// attributes.cc. `inst` has its opcode, shape and operands.
void ReadOwnAttributes(Context& context, const pb::HloInstructionProto& message,
                       const Instruction& inst, std::span<const CompId> callees,
                       std::vector<Attribute>& attributes);

// annotations.cc.
void ReadCommonAttributes(Context& context, const pb::HloInstructionProto& message,
                          const Shape& shape, std::vector<Attribute>& attributes);
const Metadata* ReadMetadata(Context& context, const pb::OpMetadata& message);
FrontendAttributes ReadFrontendAttributes(Context& context, const pb::FrontendAttributes& message);
Origin ReadOriginArray(Context& context, const pb::OriginalArrayProto& message);

// devices.cc.
const Sharding* ReadSharding(Context& context, const pb::OpSharding& message);
const ReplicaGroups* ReadReplicaGroups(Context& context, const pb::HloInstructionProto& message);

// arrays.cc.
const Shape* ReadShape(Store& store, const pb::ShapeProto& message, int depth = 0);
const Literal* ReadLiteral(Store& store, const pb::LiteralProto& message, int depth = 0);

}  // namespace hlotool::proto
