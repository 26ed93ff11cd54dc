// passes/diff/ finds what changed between two modules. canonical_form.h removes what does not
// matter, such as names and order; matching.h pairs up the instructions; diff.h lists the changes.
// This header gives the whole answer as data, which report/diff/ writes out.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "passes/diff/diff.h"
#include "passes/diff/places.h"
#include "passes/diff/share_changes.h"

namespace hlotool {

struct CostChange {
  enum class Unit : uint8_t { kAmount, kBytes, kCount };

  std::string name;  // A total, or a kind of collective.
  Unit unit = Unit::kAmount;
  double before = 0;
  double after = 0;
  double bytes_before = 0;  // Of collectives, whose unit is kCount.
  double bytes_after = 0;
  int64_t instructions_before = 0;  // Unlike `before`, not multiplied by the trips of loops.
  int64_t instructions_after = 0;
};

struct ComparedModule {
  std::string file;
  std::string name;
  std::string fingerprint;
  size_t instruction_count = 0;
};

struct PlacedChange {
  Change::Kind kind = Change::Kind::kChanged;
  bool is_consequence = false;
  SubjectPlace before;
  SubjectPlace after;
  std::vector<Difference> differences;

  bool is_removal() const { return kind == Change::Kind::kRemoved; }
  const SubjectPlace& subject() const { return is_removal() ? before : after; }
};

// Holds its own copies of all texts, so the modules can be freed before the next pair is read.
struct Comparison {
  ComparedModule before;
  ComparedModule after;
  std::vector<CostChange> costs;  // Only those that changed, collectives first.
  Breakdown by = Breakdown::kSource;
  std::vector<ShareChange> shares;      // The largest change first.
  std::array<size_t, 3> counts = {};    // Of all changes, by kind.
  std::vector<PlacedChange> changes;    // Only the first, if fewer were asked for.
  std::vector<std::string_view> notes;  // What the answer cannot cover.

  size_t count(Change::Kind kind) const { return counts[static_cast<size_t>(kind)]; }
  size_t total() const { return counts[0] + counts[1] + counts[2]; }
  bool equal() const { return total() == 0; }
};

// Both must be valid, and read from files. All changes are counted, and `most_changes` are listed.
Comparison CompareModules(const Module& before, const Module& after, size_t most_changes,
                          Breakdown by = Breakdown::kSource);

// A module that only one of two folders has.
struct UnpairedModule {
  std::string name;
  std::string path;
};

// The answer for two files or two folders.
struct DiffReport {
  std::vector<Comparison> comparisons;
  std::vector<UnpairedModule> only_before;
  std::vector<UnpairedModule> only_after;

  bool equal() const;
  void SortLargestFirst();
};

}  // namespace hlotool
