#include "passes/support/device.h"

#include "base/byte_size.h"
#include "base/failure.h"
#include "passes/support/backend_file.h"
#include "toml/document.h"

namespace hlotool {

std::span<const EmbeddedToml> BuiltInDevices();

namespace {

int64_t ReadAmount(const TomlValue* entry) {
  if (entry == nullptr) return 0;
  const std::string_view text = entry->Text();
  try {
    return ParseByteSize(text);
  } catch (const Failure& failure) {
    entry->Reject(failure.what());
  }
}

Device ReadDevice(const TomlValue& root) {
  constexpr std::string_view kKeys[] = {"format", "name",      "description",      "platform",
                                        "memory", "teraflops", "memory_bandwidth", "capability",
                                        "tile",   "sources",   "network_bandwidth"};
  root.AllowOnly(kKeys);
  if (const TomlValue& format = root.Require("format"); format.Integer() != 1)
    format.Reject(
        Format("the file has format {}, and this hlotool reads format 1", format.Integer()));
  Device device = {.name = std::string(root.Require("name").Text()),
                   .memory = ReadAmount(&root.Require("memory")),
                   .memory_bandwidth = ReadAmount(root.Find("memory_bandwidth")),
                   .network_bandwidth = ReadAmount(root.Find("network_bandwidth"))};
  if (const TomlValue* entry = root.Find("description")) device.description = entry->Text();
  if (const TomlValue* entry = root.Find("platform")) device.platform = entry->Text();
  if (const TomlValue* entry = root.Find("teraflops")) device.teraflops = entry->Integer();
  if (const TomlValue* entry = root.Find("capability")) device.capability = entry->Integer();
  for (const TomlValue& size : root.ItemsOf("tile")) device.tile.push_back(size.Integer());
  if (!device.tile.empty() && (device.tile.size() != 2 || !AllPositive(device.tile)))
    root.Require("tile").Reject("`tile` takes two positive sizes");
  for (const TomlValue& source : root.ItemsOf("sources"))
    device.sources.emplace_back(source.Text());
  return device;
}

}  // namespace

Device LoadDevice(const std::string& name_or_path) {
  if (IsBackendPath(name_or_path))
    return ReadDevice(TomlDocument(*SourceFile::Read(name_or_path)).root());
  std::vector<std::string_view> names;
  for (const EmbeddedToml& file : BuiltInDevices()) {
    if (file.name == name_or_path) return ReadDevice(*file.root);
    names.push_back(file.name);
  }
  throw Failure("unknown device `{}`; give a .toml file or one of: {}", name_or_path, Join(names));
}

std::vector<Device> LoadBuiltInDevices() {
  std::vector<Device> devices;
  for (const EmbeddedToml& file : BuiltInDevices()) devices.push_back(ReadDevice(*file.root));
  return devices;
}

}  // namespace hlotool
