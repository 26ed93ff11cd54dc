// The options with which `split` and `concat` take a whole checkpoint. Every refusal throws
// Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/inputs.h"
#include "sharding/checkpoint/checkpoint.h"
#include "sharding/notes.h"

namespace hlotool {

class CheckpointOptions {
 public:
  void DeclareForSplit(Options& options);
  void DeclareForConcat(Options& options);

  bool IsAsked() const { return plan_ || like_ || ranks_ || is_dry_run_; }

  // `output` is "-" if -o was not given.
  void Split(const std::string& input, const std::string& output, const ReadOptions& read,
             const Console& console) const;
  void Concat(const std::vector<std::string>& inputs, const std::string& output,
              const Console& console) const;

 private:
  RankSpread SpreadFor(const Checkpoint& checkpoint, bool was_split, const ReadOptions& read,
                       const Console& console, Notes& notes) const;

  std::optional<std::string> plan_;
  std::optional<std::string> like_;
  std::optional<int64_t> ranks_;
  bool is_dry_run_ = false;
};

}  // namespace hlotool
