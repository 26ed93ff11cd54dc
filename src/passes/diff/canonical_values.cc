#include "passes/diff/canonical_values.h"

#include <algorithm>
#include <utility>

#include "base/checked.h"
#include "base/escape.h"
#include "base/format.h"
#include "ir/literal.h"
#include "passes/diff/canonical_devices.h"

namespace hlotool {
namespace {

template <class T>
const T* ValueIf(const Attribute& attribute) {
  const auto* value = std::get_if<const T*>(&attribute.value);
  return value != nullptr ? *value : nullptr;
}

std::string AliasText(const Aliasing& aliasing) {
  std::vector<std::string> entries;
  TextBuffer out;
  for (const Alias& alias : aliasing) {
    out.Clear();
    AppendBraced(out, alias.output_path) << ": (" << alias.operand << ", ";
    AppendBraced(out, alias.operand_path) << (alias.must_alias ? ", must-alias)" : ")");
    entries.emplace_back(out.view());
  }
  std::ranges::sort(entries);
  return Join(entries);
}

std::string DonorText(const std::vector<BufferDonor>& donors) {
  TextBuffer out;
  out.Separated(donors, ", ", [&](const BufferDonor& donor) {
    AppendBraced(out << '(' << donor.parameter << ", ", donor.path) << ')';
  });
  return std::string(out.view());
}

}  // namespace

bool IsContent(const Attribute& attribute) {
  return attribute.attr != Attr::kOrigin && attribute.attr != Attr::kControlPredecessors &&
         attribute.attr != Attr::kOpaqueOpcode &&
         !std::holds_alternative<CompId>(attribute.value) &&
         ValueIf<CompList>(attribute) == nullptr && !attribute.IsUsual();
}

int64_t DevicesInEmptyGroups(const Module& module, const Instruction& inst) {
  const ModuleHeader& header = module.header;
  if (!inst.Has(attr::kChannelId)) return header.replica_count;
  if (inst.Get(attr::kUseGlobalDeviceIds))
    return CheckedMultiply(header.replica_count, header.num_partitions).value_or(0);
  const std::string_view name = inst.opcode_name();
  const bool of_replicas =
      name.starts_with("all-reduce") || name.starts_with("all-gather") || name == "reduce-scatter";
  return of_replicas ? header.replica_count : header.num_partitions;
}

void AppendCanonical(TextBuffer& out, const Module& module, const Instruction& inst,
                     const Attribute& attribute) {
  // HLO text rounds floating-point attributes, so those are written in full here.
  if (const auto* number = std::get_if<float>(&attribute.value)) {
    out << Format("{}", *number);
  } else if (const auto* accuracy = ValueIf<ResultAccuracy>(attribute);
             accuracy != nullptr && accuracy->mode == ResultAccuracy::Mode::kTolerance) {
    out << Format("atol={} rtol={} ulps={}", accuracy->absolute, accuracy->relative,
                  accuracy->ulps);
  } else if (const auto* statistics = ValueIf<Statistics>(attribute)) {
    out << statistics->shown_index;
    for (const auto& entry : statistics->entries) out << Format(",{}={}", entry.name, entry.value);
  } else if (const auto* sharding = ValueIf<Sharding>(attribute)) {
    out << CanonicalText(*sharding);
  } else if (const auto* domain = ValueIf<Domain>(attribute)) {
    if (domain->entry != nullptr) out << "entry=" << CanonicalText(*domain->entry);
    if (domain->exit != nullptr) out << " exit=" << CanonicalText(*domain->exit);
  } else if (const auto* groups = ValueIf<ReplicaGroups>(attribute)) {
    out << CanonicalText(*groups, DevicesInEmptyGroups(module, inst));
  } else if (attribute.attr == Attr::kSourceTargetPairs && !inst.Has(attr::kPermuteSliceSizes)) {
    // Only the in-place form gives their order a meaning.
    IntLists pairs = inst.Get(attr::kSourceTargetPairs);
    std::ranges::sort(pairs);
    Append(out, pairs);
  } else if (const auto* aliasing = ValueIf<Aliasing>(attribute)) {
    out << AliasText(*aliasing);
  } else {
    AppendValue(out, attribute);
  }
}

Digest DigestOfLiteral(const Literal& literal) {
  Digester digester;
  if (literal.shape != nullptr && !literal.shape->is_tuple())
    digester.Add(ToString(*literal.shape));
  digester.Add(literal.content == Literal::Content::kElided).Add(literal.elements.size());
  for (const Literal* element : literal.elements) digester.Add(DigestOfLiteral(*element));
  // Without the zeros at the end, a bare scalar and its expansion are the same bytes.
  std::string_view bytes(reinterpret_cast<const char*>(literal.bytes().data()),
                         literal.bytes().size());
  return digester.Add(bytes.substr(0, bytes.find_last_not_of('\0') + 1)).Finish();
}

std::string SignatureText(const Signature& signature) {
  TextBuffer out;
  (out << '(').Separated(signature.parameters, ", ", [&](const Shape* shape) {
    AppendWithLayout(out, *shape);
  });
  out << ")->";
  if (signature.result != nullptr) AppendWithLayout(out, *signature.result);
  return std::string(out.view());
}

std::vector<Property> PropertiesOfHeader(const Module& module) {
  const ModuleHeader& header = module.header;
  std::vector<Property> properties;
  const auto add = [&](std::string_view name, std::string value) {
    if (!value.empty()) properties.push_back({std::string(name), std::move(value)});
  };
  const auto flags = [](const BoolList& list) {
    TextBuffer out;
    if (std::ranges::count(list, true) > 0) Append(out, list);
    return std::string(out.view());
  };
  add("is_scheduled", header.is_scheduled ? "true" : "");
  add("input_output_alias", AliasText(header.input_output_alias));
  add("buffer_donor", DonorText(header.buffer_donors));
  add("alias_passthrough_params", header.alias_passthrough_params ? "true" : "");
  add("entry_computation_layout", SignatureText(header.entry_layout));
  add("allow_spmd_sharding_propagation_to_parameters", flags(header.propagate_to_parameters));
  add("allow_spmd_sharding_propagation_to_output", flags(header.propagate_to_output));
  add("replica_count", std::to_string(header.replica_count));
  add("num_partitions", std::to_string(header.num_partitions));
  for (const FrontendAttribute& one : header.frontend_attributes)
    properties.push_back({Format("frontend_attributes.{}", one.name), std::string(one.value)});
  for (const OpaqueAttribute& one : header.opaque_attributes) add(one.name, std::string(one.text));
  return properties;
}

std::vector<Property> PropertiesOf(const Module& module, const Instruction& inst) {
  std::vector<Property> properties = {{"opcode", std::string(inst.opcode_name())},
                                      {"shape", WithLayout(*inst.shape)}};
  for (const Attribute& attribute : inst.attributes) {
    if (!IsContent(attribute)) continue;
    TextBuffer text;
    const Literal* literal = ValueIf<Literal>(attribute);
    if (literal == nullptr) AppendCanonical(text, module, inst, attribute);
    properties.push_back({std::string(attribute.name()), std::string(text.view()),
                          literal != nullptr ? DigestOfLiteral(*literal) : Digest()});
  }
  return properties;
}

}  // namespace hlotool
