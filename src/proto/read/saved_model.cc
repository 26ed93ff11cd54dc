// Finds the StableHLO in a TensorFlow SavedModel.
#include <absl/strings/match.h>

#include <algorithm>

#include "proto/reader.h"
#include "proto/wire.h"

namespace hlotool {
namespace {

template <class Visit>
void ForEachField(std::string_view message, uint32_t number, Visit visit) {
  for (proto::Fields fields(message); fields.Seek(number);) visit(fields.value());
}

std::string_view PlatformInLowerCase(std::string_view written) {
  for (const std::string_view name : {"cpu", "cuda", "rocm", "tpu"}) {
    if (absl::EqualsIgnoreCase({name.data(), name.size()}, {written.data(), written.size()}))
      return name;
  }
  return written;
}

void AddIfCall(std::string_view node, std::vector<XlaCallModule>& calls) {
  constexpr uint32_t kOp = 2, kAttributes = 5, kKey = 1, kValue = 2, kList = 1, kString = 2;
  if (proto::FieldOf(node, kOp) != "XlaCallModule") return;
  XlaCallModule call;
  ForEachField(node, kAttributes, [&](std::string_view entry) {
    const std::string_view key = proto::FieldOf(entry, kKey);
    const std::string_view value = proto::FieldOf(entry, kValue);
    if (key == "module") call.module = proto::FieldOf(value, kString);
    if (key != "platforms") return;
    ForEachField(proto::FieldOf(value, kList), kString, [&](std::string_view name) {
      call.platforms.push_back(PlatformInLowerCase(name));
    });
  });
  if (!call.module.empty() && std::ranges::count(calls, call.module, &XlaCallModule::module) == 0)
    calls.push_back(call);
}

}  // namespace

std::vector<XlaCallModule> FindXlaCallModules(std::string_view bytes) {
  constexpr uint32_t kMetaGraphs = 2, kGraph = 2, kNodes = 1, kLibrary = 2, kFunctions = 1,
                     kFunctionNodes = 3;
  std::vector<XlaCallModule> calls;
  if (!bytes.starts_with("\x08\x01\x12")) return calls;  // Version 1, and then a graph.
  const auto add = [&](std::string_view node) { AddIfCall(node, calls); };
  ForEachField(bytes, kMetaGraphs, [&](std::string_view meta_graph) {
    const std::string_view graph = proto::FieldOf(meta_graph, kGraph);
    ForEachField(graph, kNodes, add);
    ForEachField(proto::FieldOf(graph, kLibrary), kFunctions,
                 [&](std::string_view function) { ForEachField(function, kFunctionNodes, add); });
  });
  return calls;
}

}  // namespace hlotool
