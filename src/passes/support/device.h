// What a chip holds and how fast it is: the files of devices/, or a user's own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/dims.h"

namespace hlotool {

struct Device {
  std::string name;
  std::string description;
  std::string platform;  // As in a backend. May be empty.
  int64_t memory = 0;    // Bytes.
  // Peak rates, a second. 0 if unknown.
  int64_t teraflops = 0;  // Of dense bf16 products.
  int64_t memory_bandwidth = 0;
  int64_t network_bandwidth = 0;      // What it can receive from other chips.
  std::optional<int64_t> capability;  // CUDA's compute capability, times ten.
  Dims tile;                          // What an array's last two dimensions are padded to, if any.
  std::vector<std::string> sources;
};

// Every mistake throws Failure.
Device LoadDevice(const std::string& name_or_path);
std::vector<Device> LoadBuiltInDevices();

}  // namespace hlotool
