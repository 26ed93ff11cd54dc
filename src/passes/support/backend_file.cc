#include "passes/support/backend_file.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/failure.h"
#include "base/format.h"
#include "passes/support/backend_sources.h"
#include "passes/support/platform_targets.h"
#include "passes/support/rule_reader.h"

namespace hlotool {
namespace {

constexpr std::string_view kTopKeys[] = {"format",    "name",     "extends",          "description",
                                         "version",   "date",     "sources",          "platform",
                                         "deny_list", "types",    "default",          "rule",
                                         "limit",     "measured", "knows_all_targets"};

// What the file states replaces what it inherits, except that sources add up.
void ReadHeading(const TomlValue& root, Backend& backend) {
  if (const TomlValue* entry = root.Find("description")) backend.description = entry->Text();
  if (const TomlValue* entry = root.Find("version")) backend.version = entry->Text();
  if (const TomlValue* entry = root.Find("knows_all_targets"))
    backend.knows_all_targets = entry->Bool();
  if (const TomlValue* entry = root.Find("platform")) backend.platform = entry->Text();
  if (const TomlValue* date = root.Find("date")) {
    if (date->kind != TomlValue::Kind::kDate) {
      date->Reject("`date` takes a date without quotes, such as 2024-05-11");
    }
    backend.date = date->text;
  }
  for (const TomlValue& source : root.ItemsOf("sources")) {
    if (std::ranges::count(backend.sources, source.Text()) == 0) {
      backend.sources.emplace_back(source.Text());
    }
  }
}

void ReadDefault(const TomlValue& root, Backend& backend) {
  const TomlValue* table = root.Find("extends") ? root.Find("default") : &root.Require("default");
  if (table != nullptr) backend.fallback = ReadFallback(*table);
  const bool permissive = backend.fallback.verdict == Verdict::kSupported;
  backend.deny_list = backend.deny_list && permissive;
  if (const TomlValue* flag = root.Find("deny_list")) {
    backend.deny_list = flag->Bool();
    if (backend.deny_list && !permissive) {
      flag->Reject("`deny_list` needs a [default] whose verdict is `supported`");
    }
  }
}

void ReadRules(const TomlValue& root, const RuleReader& reader, Backend& backend) {
  const std::optional<int64_t> capability =
      backend.device ? backend.device->capability : std::nullopt;
  for (const TomlValue& table : root.ItemsOf("rule")) {
    Rule rule = reader.ReadRule(table);
    if (IsForCapability(table, capability)) backend.rules.Add(std::move(rule));
  }
  for (const TomlValue& table : root.ItemsOf("limit")) {
    Rule limit = reader.ReadRule(table);
    if (limit.verdict == Verdict::kSupported) {
      table.Require("verdict").Reject("a limit can only make a verdict worse; use a [[rule]]");
    }
    if (!limit.patterns.empty()) {
      table.Require("pattern").Reject("a limit cannot name a pattern; use a [[rule]]");
    }
    if (IsForCapability(table, capability)) backend.limits.Add(std::move(limit));
  }
}

void ReserveRules(std::span<const BackendSource> lineage, Backend& backend) {
  size_t rules = 8;  // Room for those on platforms' custom calls.
  size_t limits = 0;
  for (const BackendSource& source : lineage) {
    rules += source.root->ItemsOf("rule").size();
    limits += source.root->ItemsOf("limit").size();
  }
  backend.rules.Reserve(rules);
  backend.limits.Reserve(limits);
}

void CheckProvenance(const TomlValue& root, const Backend& backend) {
  if (backend.version.empty() || backend.date.empty() || backend.sources.empty()) {
    root.Reject("a built-in backend needs `version`, `date` and `sources`");
  }
}

}  // namespace

std::vector<std::string_view> BuiltInBackendNames() {
  std::vector<std::string_view> names;
  for (const EmbeddedToml& file : BuiltInBackends()) names.push_back(file.name);
  return names;
}

std::vector<Backend> LoadBuiltInBackends() {
  std::vector<Backend> backends;
  backends.reserve(BuiltInBackends().size());
  for (const EmbeddedToml& file : BuiltInBackends()) {
    backends.push_back(LoadBackend(std::string(file.name)));
  }
  return backends;
}

Backend LoadBackend(const std::string& name_or_path, const std::optional<Device>& device) {
  const std::vector<BackendSource> lineage = LoadLineage(name_or_path);
  Backend backend;
  for (const BackendSource& source : lineage) backend.documents.push_back(source.document);
  RuleReader reader;
  for (const BackendSource& source : std::views::reverse(lineage)) {
    source.root->AllowOnly(kTopKeys);
    ReadHeading(*source.root, backend);
    ReadDefault(*source.root, backend);
    if (const TomlValue* types = source.root->Find("types")) {
      for (const TomlValue& entry : types->Entries()) reader.DefineTypes(entry);
    }
  }
  const BackendSource& own = lineage.front();
  backend.name = own.root->Require("name").Text();
  // A parent's measurement says nothing of the rules that were added to it.
  if (const TomlValue* entry = own.root->Find("measured")) backend.measured = entry->Text();
  backend.is_built_in = own.built_in();
  if (own.built_in()) CheckProvenance(*own.root, backend);
  if (device && (device->platform == backend.platform || device->platform.empty() ||
                 backend.platform.empty()))
    backend.device = device;
  ReserveRules(lineage, backend);
  for (const BackendSource& source : lineage) ReadRules(*source.root, reader, backend);
  AddPlatformRules(backend);
  return backend;
}

std::vector<Backend> LoadBackends(const std::vector<std::string>& names,
                                  const std::optional<Device>& device) {
  std::vector<std::string> wanted;
  const auto want = [&](std::string_view name) {
    if (std::ranges::find(wanted, name) == wanted.end()) wanted.emplace_back(name);
  };
  for (const std::string& name : names) {
    if (name == "all") {
      std::ranges::for_each(BuiltInBackendNames(), want);
    } else {
      want(name);
    }
  }
  if (wanted.empty()) throw Failure("--backend names no backend");
  std::vector<Backend> backends;
  for (const std::string& name : wanted) {
    Backend backend = LoadBackend(name, device);
    // Among many, a backend that names no platform is unlikely to be the device's.
    if (wanted.size() > 1 && backend.device && backend.platform != device->platform)
      backend = LoadBackend(name);
    if (IsBackendPath(name)) backend.path = name;
    if (std::ranges::find(backends, backend.name, &Backend::name) != backends.end()) {
      throw Failure("two backends have the name `{}`; give one of them another", backend.name);
    }
    backends.push_back(std::move(backend));
  }
  if (device &&
      std::ranges::none_of(backends, [](const Backend& one) { return one.device.has_value(); }))
    throw Failure("{} is a device of the {} platform, which no backend here is for", device->name,
                  device->platform);
  return backends;
}

}  // namespace hlotool
