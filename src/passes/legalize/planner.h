// Finds the cheapest way to write an instruction in ops that a backend takes.
//
// Each decomposition is tried for real, in a scratch copy of the module, and what it adds is judged
// and planned in turn. So a plan is finished code, and applying it cannot fail or loop.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "evaluate/known_values.h"
#include "ir/participants.h"
#include "passes/legalize/legalize.h"
#include "rewrite/builder.h"

namespace hlotool::formula {
struct Decomposition;
}

namespace hlotool::legalize {

struct Recipe {
  CompId body = {};  // In the scratch module, with a parameter for each operand.
  std::string_view how;
  double cost = 0;
  bool is_inexact = false;
  // Refused conversions and reshapes that it keeps, in the hope that its neighbours undo them.
  std::bitset<kOpcodeCount> loose_ends;
};

struct Outcome {
  const Recipe* recipe = nullptr;
  std::string lacking;  // Without a recipe: an op that one would need, if there is any.
  bool could_be_inexact = false;
};

// By what a plan depends on. A search that fails takes longest, so these outlast one Planner.
using FailedSearches = absl::flat_hash_map<std::string, Outcome>;

// Roughly, the elements that the instruction touches, and something for being there at all.
double WorkOf(const Module& module, const Instruction& inst);

class Planner {
 public:
  Planner(Module module, const Backend& backend, const LegalizeOptions& options,
          FailedSearches& failed);

  // Ids are those of the module as it was given.
  Outcome Plan(InstId id) { return Plan(id, 0); }
  // The type to hold values of `type` in, if the backend has nothing of that one.
  std::optional<ElementType> CarrierFor(ElementType type);
  KnownValues& known() { return known_; }

  // splice.cc. Adds the recipe to the real module, and returns its result.
  InstId Splice(const Recipe& recipe, Builder& builder, std::span<const InstId> operands);

 private:
  Outcome Plan(InstId id, int depth);
  Outcome Search(InstId id, int depth);
  Outcome Fold(InstId id);
  std::optional<Tensor> KnownOperand(const Instruction& inst, size_t index);
  std::string KeyOf(InstId id);
  std::optional<CompId> Draft(InstId id, const formula::Decomposition* row, bool unrolls);
  // Plans the members and adds up their cost. False if one has no plan, or past `budget`.
  bool Price(CompId body, double times, double budget, int depth, Recipe& recipe,
             std::string& lacking);
  Verdict Judge(InstId id);
  bool IsAdded(CompId id) const { return Index(id) >= first_added_; }
  const InstList& NeededIn(CompId id);

  InstId SpliceBody(CompId body, Builder& builder, std::span<const InstId> operands);
  CompId SpliceCallee(CompId id, const Builder& caller);

  Module scratch_;
  const size_t first_added_;
  Rewriter rewriter_;
  const Backend& backend_;
  const LegalizeOptions& options_;
  FailedSearches& failed_;
  const DeviceCounts devices_;
  Facts facts_;
  KnownValues known_;
  std::deque<Recipe> recipes_;
  absl::node_hash_map<std::string, Outcome> entries_;
  // Failures since the search began. They may be owed to a circle that a success then breaks.
  std::vector<std::string> doubtful_;
  std::vector<std::pair<const formula::Decomposition*, Opcode>> path_;
  absl::flat_hash_map<InstId, const Recipe*> chosen_;  // For the members of recipes.
  absl::node_hash_map<CompId, InstList> needed_;
  absl::flat_hash_map<ElementType, bool> has_type_;
  absl::flat_hash_map<CompId, CompId> spliced_callees_;
  absl::flat_hash_map<std::pair<InstId, const Shape*>, InstId> spliced_fills_;
};

}  // namespace hlotool::legalize
