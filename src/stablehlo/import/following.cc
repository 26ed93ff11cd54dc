// Importing a module while it is being read. This gives the same instructions, in the same order,
// as importing its whole tree does. At any doubt it gives up, so it reports no mistake.
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

// Its decomposition is left out of the module, which is known too late.
bool HasCompositeForOp(const Tree& tree) {
  for (size_t i = 0; i < tree.callers.size(); ++i) {
    const Op& op = *tree.callers[i];
    if (op.role() == Role::kComposite && RowOfComposite(op) != nullptr) return true;
  }
  return false;
}

}  // namespace

const Op* Importer::Take(Feed& feed) {
  const bool needs_whole_tree =
      tree.types.has_open_size() || tree.types.has_quantized() || diagnostics.has_errors();
  const Op* op = needs_whole_tree ? nullptr : feed.Next();
  if (op == nullptr) throw FollowsEarlierMistake();
  // An op's results are numbered after the values in its regions, so this makes room for all.
  const size_t values = size_t{op->results.first} + op->results.count;
  if (values > bindings_.size()) bindings_.resize(values + values / 2);
  return op;
}

bool Importer::Follow(Feed& feed) {
  try {
    size_t imported = 0;
    const Op* op = Take(feed);
    for (; !feed.IsHead(*op); op = Take(feed)) {
      AddSymbol(*op);
      if (imported + 1 == functions_.size() && HasCalleesImported(functions_.back()))
        ImportUnlessEmpty(functions_[imported++]);
    }
    AddSymbol(*op);
    if (functions_.empty() || functions_.back().op != op) return false;
    Function& entry = functions_.back();
    if (op->regions[0].arguments.count != entry.type->members.size()) return false;
    if (imported + 1 < functions_.size()) {
      const std::vector<Function*> order = CalleesFirst(entry);
      if (order.size() < functions_.size()) return false;  // Some are reached only from a cycle.
      ImportAllBut(entry, order);
    }
    return FollowEntry(feed, entry) && feed.Next() == nullptr && !diagnostics.has_errors() &&
           !has_lost_symbol_ && !HasCompositeForOp(tree);
  } catch (...) {
    return false;  // Importing the whole tree meets the trouble again, if it is real.
  }
}

bool Importer::FollowEntry(Feed& feed, Function& entry) {
  const Nesting nesting(depth_, {});
  OpenFunction(entry, {});
  const Op* op = Take(feed);
  for (; op->role() != Role::kReturn; op = Take(feed)) {
    StandAt(*op);
    ImportOp(*op);
  }
  const Op* whole = Take(feed);
  if (whole->role() != Role::kFunction || whole->regions.size() != 1 ||
      whole->regions[0].last != op)
    return false;
  entry.op = whole;
  CheckReturnedTypes(entry);
  StandAt(*op);
  entry.unrefined = CloseFunction(entry, UseOperands(*op));
  return true;
}

}  // namespace hlotool::mlir
