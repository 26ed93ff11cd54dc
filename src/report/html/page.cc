#include "report/html/page.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/embedded_file.h"
#include "base/format.h"
#include "base/json_writer.h"
#include "ir/python_source.h"
#include "printer/printer.h"

namespace hlotool {

std::span<const EmbeddedFile> PageFiles();

namespace {

std::string_view PageFile(std::string_view name) {
  return std::ranges::find(PageFiles(), name, &EmbeddedFile::name)->text;
}

// Each distinct text once, so that a large model's page stays small.
class TextTable {
 public:
  size_t Of(std::string text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(std::move(text));
    return entry->second;
  }
  const std::vector<std::string>& all() const { return texts_; }

 private:
  absl::flat_hash_map<std::string, size_t> numbers_;
  std::vector<std::string> texts_;
};

std::string Shortened(std::string_view text) {
  constexpr size_t kLongest = 400;
  return text.size() <= kLongest ? std::string(text)
                                 : std::string(text.substr(0, kLongest)) + "...";
}

// Without those that name computations, which the page shows as links.
std::string AttributesText(const Instruction& inst) {
  std::string all;
  for (const Attribute& attribute : inst.attributes) {
    if (std::holds_alternative<CompId>(attribute.value) ||
        std::holds_alternative<const CompList*>(attribute.value) ||
        attribute.attr == attr::kControlPredecessors)
      continue;
    TextBuffer text;
    if (attribute.attr == attr::kValue && IsLargeConstant(*inst.shape)) {
      text << "{...}";
    } else {
      AppendValue(text, attribute);
    }
    all += Format(", {}={}", attribute.name(), Shortened(text.view()));
  }
  return all;
}

void WriteInstructions(JsonWriter& json, const Module& module) {
  TextTable texts;
  PythonSources sources(module);
  absl::flat_hash_map<const Shape*, size_t> shapes;
  json.Key("instructions").BeginArray(JsonWriter::kInline);
  for (const Instruction& inst : module.instructions()) {
    const PythonSource source = sources.OfOrOfCaller(inst);
    const auto [shape, is_new] = shapes.try_emplace(inst.shape);
    if (is_new) shape->second = texts.Of(Shortened(ToString(*inst.shape)));
    json.BeginArray()
        .Value(module.NameAsWritten(inst))
        .Value(Index(inst.parent))
        .Value(shape->second);
    json.Value(texts.Of(std::string(module.OpAsWritten(inst))))
        .Value(texts.Of(AttributesText(inst)));
    json.Value(texts.Of(FileAndLine(source)))
        .Value(texts.Of(Shortened(source.op_name)))
        .BeginArray();
    for (const InstId operand : inst.operands) json.Value(Index(operand));
    json.End().BeginArray();
    inst.ForEachCallee([&](CompId callee) { json.Value(Index(callee)); });
    json.End().End();
  }
  json.End().Key("texts").Array(texts.all()).Key("computations").BeginArray(JsonWriter::kInline);
  for (const Computation& computation : module.computations())
    json.BeginArray().Value(computation.name).Value(Index(computation.root)).End();
  json.End().Field("entry", Index(module.entry));
}

void WriteAllocations(JsonWriter& json, std::span<const Allocation> allocations) {
  json.BeginArray(JsonWriter::kInline);
  for (const Allocation& one : allocations)
    json.BeginArray()
        .Value(Index(one.maker))
        .Value(one.bytes)
        .Value(one.born)
        .Value(one.last_use)
        .End();
  json.End();
}

void WriteMemory(JsonWriter& json, const Module& module, const Profile& profile) {
  const Timeline& timeline = profile.timeline;
  json.Key("memory")
      .BeginObject()
      .Field("computation", Index(profile.charted))
      .Field("peak_time", timeline.peak_time);
  json.Key("levels").Array(timeline.levels).Key("steps").BeginArray(JsonWriter::kInline);
  for (const InstId id : module[profile.charted].instructions) json.Value(Index(id));
  json.End().Key("callees").BeginArray(JsonWriter::kInline);
  for (const std::optional<CompId> callee : timeline.callees)
    json.Value(callee ? int64_t{Index(*callee)} : -1);
  WriteAllocations(json.End().Key("allocations"), timeline.allocations);
  WriteAllocations(json.Key("held_by_callers"), profile.held_by_callers);
  json.Key("held_by_callees").BeginObject();
  for (const auto& [callee, held] : profile.held_by_callees)
    WriteAllocations(json.Key(Format("{}", Index(callee))), held);
  json.End().End();
}

void WriteDevices(JsonWriter& json, const Summary& summary, const DeviceMesh& mesh) {
  constexpr int64_t kMostDrawn = 1024;
  const bool is_drawn = mesh.size() <= kMostDrawn;
  json.Key("mesh")
      .BeginObject(JsonWriter::kInline)
      .Key("sizes")
      .Array(is_drawn ? mesh.sizes : Dims());
  json.Key("names")
      .Array(mesh.names)
      .Key("devices")
      .Array(is_drawn ? mesh.devices : std::vector<int64_t>())
      .End();
  std::vector<const std::vector<Dims>*> groupings;
  json.Key("collectives").BeginArray(JsonWriter::kInline);
  for (const ListedCollective& one : summary.listed_collectives) {
    const auto* members = is_drawn ? one.members.get() : nullptr;
    const auto place =
        static_cast<size_t>(std::ranges::find(groupings, members) - groupings.begin());
    if (place == groupings.size()) groupings.push_back(members);
    json.BeginArray().Value(Index(one.id)).Value(place).End();
  }
  json.End().Key("groupings").BeginArray(JsonWriter::kInline);
  for (const std::vector<Dims>* groups : groupings) {
    json.BeginArray();
    for (const Dims& group : groups != nullptr ? *groups : std::vector<Dims>()) json.Array(group);
    json.End();
  }
  json.End();
}

std::string ProgramJson(const Module& module, const Summary& summary, const Profile& profile) {
  StringOutput output;
  JsonWriter json(output);
  WriteInstructions(json.BeginObject(), module);
  json.Key("scopes").BeginArray(JsonWriter::kInline);
  for (const ScopeNode& node : profile.scopes) {
    json.BeginArray().Value(node.name).Value(node.parent).Value(node.flops).Value(node.bytes);
    json.Value(node.seconds).Value(Index(node.example)).End();
  }
  WriteMemory(json.End(), module, profile);
  WriteDevices(json, summary, profile.mesh);
  json.End();
  return output.text();
}

// A `<` can only be inside a string, and without one nothing can end the element.
std::string DataElement(std::string_view name, std::string_view json) {
  std::string text = Format("<script type=\"application/json\" id=\"{}-data\">", name);
  for (const char c : json.empty() ? "null" : json) c == '<' ? text += "\\u003c" : text += c;
  return text + "</script>\n";
}

}  // namespace

void WritePage(const Module& module, const Summary& summary, const Profile& profile,
               const PageParts& parts, Output& output) {
  constexpr std::string_view kStyleMark = "<!-- style -->";
  constexpr std::string_view kScriptMark = "<!-- data and scripts -->";
  std::string scripts = DataElement("stats", parts.stats) + DataElement("support", parts.support) +
                        DataElement("diff", parts.diff) +
                        DataElement("program", ProgramJson(module, summary, profile));
  for (const std::string_view name :
       {"common", "explorer", "overview", "flame", "memory", "collectives"})
    scripts += Format("<script>\n{}</script>\n", PageFile(name));
  std::string page(PageFile("frame"));
  page.replace(page.find(kScriptMark), kScriptMark.size(), scripts);
  page.replace(page.find(kStyleMark), kStyleMark.size(),
               Format("<style>\n{}</style>", PageFile("style")));
  output.Write(page);
}

}  // namespace hlotool
