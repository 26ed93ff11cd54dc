// Everything that `stats` reports on one module. It holds its own texts, so it outlives the module.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "passes/stats/collective_list.h"
#include "passes/stats/shares.h"

namespace hlotool {

struct SummaryOptions {
  size_t top = 5;  // Rows of each table; 0 is all.
  Breakdown by = Breakdown::kNone;
  bool lists_peak = false;
  bool lists_collectives = false;
  std::optional<Device> device;

  size_t Rows(size_t available) const { return top == 0 ? available : std::min(top, available); }
};

struct Tally {
  std::string_view name;
  int64_t count = 0;
};

struct LargeArray {
  std::string name;
  std::string computation;
  std::string shape;
  std::string source;
  Size size;
};

// The arrays of one Python line, or the arguments, that are alive at the peak.
struct LiveLine {
  std::string source;
  bool are_arguments = false;
  double bytes = 0;
  int64_t arrays = 0;
  std::string largest;
  std::string largest_shape;
  double largest_bytes = 0;
};

struct PeakSummary {
  std::string instruction;  // At which it falls.
  std::string source;
  std::vector<LiveLine> lines;  // Largest first.
};

struct Summary {
  std::string file;
  std::string module;
  std::vector<std::string> parameters;
  std::string result;
  double parameter_bytes = 0;
  double result_bytes = 0;
  int64_t instructions = 0;
  int64_t computations = 0;
  Cost cost;
  std::vector<std::string> unknown_loops;
  std::vector<std::string> unknown_ops;  // Each target or opcode once.
  // Largest first.
  std::vector<Tally> opcodes;
  std::vector<Tally> element_types;
  std::vector<LargeArray> arrays;  // Only the top ones.
  // As the options ask.
  std::vector<Share> shares;
  TimeBound time;
  bool is_compiled = false;
  PeakSummary peak;
  std::vector<ListedCollective> listed_collectives;
};

Summary Summarize(const Module& module, const SummaryOptions& options);

}  // namespace hlotool
