// What `split` and `concat` share on the command line. Every refusal throws Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/shared_options.h"
#include "sharding/data/requests.h"
#include "sharding/rewrite.h"
#include "tensor/split_plan.h"

namespace hlotool {

// The counts, --paddings, --sections, --unit and --n.
class PlanOptions {
 public:
  // `counts_name` is "--num-splits" or "--num-concats".
  explicit PlanOptions(std::string_view counts_name) : counts_name_(counts_name) {}

  void Declare(Options& options);

  bool has_counts() const { return counts_.has_value(); }
  bool has_counts_or_paddings() const { return counts_ || paddings_; }
  const Sections& sections() const { return sections_; }
  void ExpectCounts() const;
  // Throws Failure if --sections or --unit differs from what a manifest says.
  void ExpectSectionsOf(const SplitPlan& plan) const;
  // Call these when the plan comes from `source`, such as "--sharding". The first still allows --n.
  void RefuseCountsAndPaddings(std::string_view source) const;
  void RefuseAll(std::string_view source) const;

  // Says on the console what `--paddings auto` picked.
  SplitPlan FromWhole(std::span<const int64_t> dims, const Console& console) const;
  SplitPlan FromShard(std::span<const int64_t> dims) const;
  // Returns the plan, unless --n asks for another number of shards.
  SplitPlan Checked(SplitPlan plan) const;

 private:
  std::string_view counts_name_;
  std::optional<Dims> counts_;
  std::optional<Paddings> paddings_;
  Sections sections_;
  std::optional<int64_t> shard_count_;
};

// --shape and --variable, which ask for a lowering.
class LoweringOptions {
 public:
  void Declare(Options& options, std::string_view shape_help, std::string_view variable_help);

  // Refuses --variable without --shape.
  bool IsAsked() const;
  const Shape& shape() const { return *shape_; }
  const Shape* variable() const { return variable_; }

 private:
  const Shape* ParseArray(std::string_view text);

  Module values_;  // Keeps the shapes.
  const Shape* shape_ = nullptr;
  const Shape* variable_ = nullptr;
};

// --output or --parameter, and --from-sharding, which say what to rewrite in a module.
class RewriteOptions {
 public:
  explicit RewriteOptions(std::string_view path_name) : path_name_(path_name) {}

  void Declare(Options& options, std::string_view path_help, std::string_view from_sharding_help);

  bool from_sharding() const { return selection_.from_sharding; }
  const ReadOptions& read() const { return read_; }
  bool IsAsked() const { return from_sharding() || !selection_.paths.empty(); }
  // Throws Failure if these options were given. `input`, such as "an array", is what came in place
  // of a module.
  void RefuseFor(std::string_view input) const;
  // Throws Failure unless exactly one of the two options was given.
  void ExpectOneChoice() const;

  // Reads the module, rewrites it, shows the notes and writes it.
  void Apply(Notes (*rewrite)(Module&, const Selection&), const std::string& path,
             decltype(Selection::plan) plan, Destination& destination,
             const Console& console) const;

 private:
  std::string_view path_name_;
  Selection selection_;
  ReadOptions read_;
};

// --tensor and --dtype, which describe an array in a file.
class DataOptions {
 public:
  void Declare(Options& options);

  const ArrayChoice& choice() const { return choice_; }
  // Throws Failure if either was given. Call it when the input is no array.
  void Refuse(std::string_view purpose = "array files") const;

 private:
  ArrayChoice choice_;
};

void ShowNotes(const Console& console, const Notes& notes);

void WriteModule(const Module& module, Destination& destination, const Console& console);

}  // namespace hlotool
