// The symbols of a module: its functions and its meshes.
#include <utility>

#include "base/dependency_order.h"
#include "base/suggest.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

Fields DictionaryAt(const Node* node, size_t index) {
  return node != nullptr && index < node->fields.size() ? node->fields[index].value->fields
                                                        : Fields();
}

template <class Visit>
void ForEachReference(const Tree& tree, const Op& function, const Visit& visit) {
  for (const Region& body : function.regions) {
    for (size_t i = body.first_caller; i < body.end_of_callers; ++i) {
      const Op& op = *tree.callers[i];
      if (op.role() == Role::kCall) {
        visit(op.Text("callee"), true);
        continue;
      }
      if (op.role() == Role::kComposite)
        visit(op.Text("decomposition"), RowOfComposite(op) == nullptr);
      const Node* called = op.Find("called_computations");
      for (const Field& callee : called != nullptr ? called->fields : Fields())
        visit(callee.value->text, true);
    }
  }
}

bool HasOps(const Op& function) {
  return !function.regions.empty() && function.regions[0].first != nullptr;
}

bool HasFittingBody(const Importer::Function& function) {
  return HasOps(*function.op) &&
         function.op->regions[0].arguments.count == function.type->members.size();
}

}  // namespace

void Importer::CheckReturnedTypes(const Function& function) {
  const Op* last = function.op->regions[0].last;
  if (last == nullptr || last->role() != Role::kReturn) return;
  const TypeList declared = function.type->results;
  const std::string_view name = function.name;
  if (declared.size() != last->operands.size()) {
    diagnostics.Error("result-count"_code, last->spans.opcode,
                      "this returns {}, but `@{}` declares {}",
                      Counted(last->operands.size(), "value"), name, declared.size());
    return;
  }
  for (size_t i = 0; i < declared.size(); ++i) {
    const Type& returned = *tree.TypeOf(last->operands[i]);
    if (SameType(returned, *declared[i])) continue;
    diagnostics.Error("result-shape"_code, last->spans.operand(i),
                      "this is {}, but `@{}` declares result {} as {}", returned, name, i,
                      *declared[i]);
  }
}

Fields Importer::ArgumentAttributes(const Function& function, size_t index) {
  const Fields written = function.op->regions[0].details[index].attributes;
  return written.empty() ? DictionaryAt(function.argument_attributes, index) : written;
}

Fields Importer::ResultAttributes(const Function& function, size_t index) {
  return DictionaryAt(function.result_attributes, index);
}

void Importer::AddSymbol(const Op& op) {
  const std::string_view name = op.Text("sym_name");
  const Node* type = op.Find("function_type");
  const auto own = [&](std::string_view field) {
    const auto found = std::ranges::find(op.fields, field, &Field::name);
    return found != op.fields.end() ? found->value : nullptr;
  };
  if (op.role() == Role::kMesh && op.Find("mesh") != nullptr) {
    meshes.emplace(name, ReadShardy(*FindField(op.fields, "mesh"), &ShardyReader::ReadMesh));
  } else if (op.role() == Role::kFunction && type != nullptr && type->type != nullptr) {
    Function& function = functions_.emplace_back(
        Function{&op, name, type->type, own("arg_attrs"), own("res_attrs"), functions_.size()});
    if (!functions_by_name_.Insert(name, &function).second)
      Refuse("redefined-name"_code, op.spans.name, "`@{}` is defined twice", name);
  } else if (op.name == nullptr) {
    has_lost_symbol_ = true;
  } else if (op.name->row != nullptr) {
    Refuse("outside-function"_code, op.spans.opcode,
           "this `{}` stands where only a whole function or a mesh can", op.name->written);
  } else if (!lenient || op.name->is_too_new) {
    has_lost_symbol_ = true;
    throw Mistake{DescribeUnknownOp(tree, op)};
  }
}

Importer::Function* Importer::FindEntry(const Op& module_op) {
  module_op_ = &module_op;
  module.header.written_ops = tree.written_ops();
  bindings_.resize(std::max(bindings_.size(), tree.value_count()));
  has_lost_symbol_ = module_op.name == nullptr;
  const bool has_followed = !functions_.empty();
  if (!has_followed && !module_op.regions.empty()) {
    for (const Op* op = module_op.regions[0].first; op != nullptr; op = op->next)
      Attempt([&] { AddSymbol(*op); });
  }
  Function* const* main = functions_by_name_.Find(kEntryName);
  if (main != nullptr && HasFittingBody(**main)) return *main;
  TextMap<bool> called;
  for (const Function& function : functions_)
    ForEachReference(tree, *function.op,
                     [&](std::string_view name, bool) { called.Insert(name, true); });
  std::vector<Function*> candidates;
  for (Function& function : functions_) {
    if (HasFittingBody(function) && called.Find(function.name) == nullptr)
      candidates.push_back(&function);
  }
  std::ranges::stable_partition(candidates, [](const Function* function) {
    return function->op->Text("sym_visibility") != "private";
  });
  if (candidates.empty() && !has_lost_symbol_)
    diagnostics.Error("no-entry"_code, module_op.spans.opcode,
                      "this module has no function to be the program");
  if (candidates.size() > 1 && !has_lost_symbol_) {
    const Op& first = *candidates[0]->op;
    diagnostics.Warning("no-entry"_code, first.spans.name,
                        "there is no `@main`, so `@{}` is taken for the program",
                        first.Text("sym_name"));
  }
  return candidates.empty() ? nullptr : candidates[0];
}

Importer::Function& Importer::FindFunction(std::string_view name, Span where) {
  if (Function* const* found = functions_by_name_.Find(name)) return **found;
  if (has_lost_symbol_) throw FollowsEarlierMistake();
  std::vector<std::string_view> names;
  if (diagnostics.error_count() < 50) {
    for (const auto& entry : functions_by_name_.entries()) names.push_back(entry.key);
  }
  Diagnostic error =
      Describe("undefined-computation"_code, where, "no function is named `@{}`", name);
  throw Mistake{SuggestNearest(error, name, names)};
}

bool Importer::HasCalleesImported(const Function& function) const {
  bool has_all = function.name != kEntryName;
  ForEachReference(tree, *function.op, [&](std::string_view name, bool) {
    Function* const* callee = functions_by_name_.Find(name);
    has_all &= callee != nullptr && (*callee)->unrefined;
  });
  return has_all;
}

// Callees before callers, and otherwise in the order of the file, with the entry last. Leaves out a
// function that is only the decomposition of a composite which becomes one HLO op.
std::vector<Importer::Function*> Importer::CalleesFirst(Function& entry) {
  Dependencies calls(functions_.size());
  std::vector<bool> is_named(functions_.size());
  for (const Function& function : functions_) {
    calls.AddNode();
    ForEachReference(tree, *function.op, [&](std::string_view name, bool is_needed) {
      Function* const* callee = functions_by_name_.Find(name);
      if (callee != nullptr) is_named[(*callee)->number] = true;
      if (callee != nullptr && is_needed) calls.AddNeed((*callee)->number);
    });
  }
  std::vector<uint32_t> roots = {static_cast<uint32_t>(entry.number)};
  for (const Function& function : functions_) {
    if (!is_named[function.number] && HasOps(*function.op)) roots.push_back(function.number);
  }
  std::vector<uint32_t> needed = calls.Order(roots);
  std::ranges::sort(needed, {},
                    [&](uint32_t one) { return one == entry.number ? UINT32_MAX : one; });
  std::vector<Function*> order;
  for (const uint32_t number : calls.Order(needed)) order.push_back(&functions_[number]);
  return order;
}

void Importer::ImportAllBut(const Function& entry, std::span<Function* const> order) {
  for (Function* function : order) {
    if (function != &entry) ImportUnlessEmpty(*function);
  }
}

void Importer::ImportUnlessEmpty(Function& function) {
  try {
    Instantiate(function, {}, function.op->spans.name);
  } catch (const Mistake&) {
    return;  // Whatever calls it reports that.
  }
}

void Importer::ImportProgram(Function& entry, const std::optional<std::vector<Given>>& given) {
  refines = given.has_value();
  if (!refines && !entry.unrefined) ImportAllBut(entry, CalleesFirst(entry));
  const std::vector<Given> arguments = given.value_or(std::vector<Given>());
  module.entry = Instantiate(entry, arguments, {});
  ImportHeader(entry, arguments);
}

CompId Importer::Instantiate(Function& function, const std::vector<Given>& given, Span where) {
  if (!refines && function.unrefined) return *function.unrefined;
  if (const auto found = function.instances.find(given); found != function.instances.end())
    return found->second;
  const Op& op = *function.op;
  const std::string_view name = function.name;
  if (function.is_open)
    Refuse("undefined-computation"_code, where, "`@{}` calls itself, which HLO cannot do", name);
  if (!HasFittingBody(function))
    Refuse("undefined-computation"_code, where, "`@{}` has no body that fits its type", name);
  constexpr size_t kMostInstances = 1 << 12;
  if (function.instances.size() >= kMostInstances)
    throw Failure("`@{}` is called with more than {} different sizes", name, kMostInstances);
  const Nesting nesting(depth_, where);
  if (function.instances.empty()) CheckReturnedTypes(function);
  function.is_open = true;
  const std::string_view outer = std::exchange(function_name_, name);
  OpenFunction(function, given);
  const CompId id = CloseFunction(function, ImportOps(op.regions[0]));
  function_name_ = outer;
  function.is_open = false;
  return refines ? function.instances[given] = id : function.unrefined.emplace(id);
}

void Importer::OpenFunction(const Function& function, const std::vector<Given>& given) {
  const Op& op = *function.op;
  const Region& body = op.regions[0];
  Open();
  site = {.written_op = op.name->number, .spans = {op.spans.name, op.spans.shape, op.spans.opcode}};
  int64_t number = 0;
  for (size_t i = 0; i < body.arguments.count; ++i) {
    static const Given kNothing;
    const Given& known = i < given.size() ? given[i] : kNothing;
    const Shape* shape = nullptr;
    Attempt([&] {
      shape = known.shape != nullptr
                  ? known.shape
                  : ShapeOf(*tree.TypeOf(body.arguments[i]), body.details[i].span);
    });
    if (shape == nullptr) shape = Intern(Shape());
    const InstId id =
        known.value ? Constant(shape, *known.value) : Parameter(number++, shape, body.details[i]);
    Bind(body.arguments[i], id);
    Attempt([&] { Annotate(id, ArgumentAttributes(function, i)); });
  }
}

CompId Importer::CloseFunction(const Function& function, const InstList& results) {
  std::optional<InstId> root;
  Attempt([&] { root = AnnotateResults(function, results); });
  return Close(function.name, root ? *root : Pack(results), function.op->spans.name);
}

}  // namespace hlotool::mlir
