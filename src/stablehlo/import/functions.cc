// The symbols of a module: its functions and its meshes.
#include <utility>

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

void CheckReturnedTypes(const Tree& tree, const Importer::Function& function,
                        Diagnostics& diagnostics) {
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

}  // namespace

Fields Importer::ArgumentAttributes(const Function& function, size_t index) {
  const Fields written = function.op->regions[0].details[index].attributes;
  return written.empty() ? DictionaryAt(function.argument_attributes, index) : written;
}

Fields Importer::ResultAttributes(const Function& function, size_t index) {
  return DictionaryAt(function.result_attributes, index);
}

void Importer::ReadSymbols() {
  const Region none;
  const Region& body = module_op_.regions.empty() ? none : module_op_.regions[0];
  has_lost_symbol_ = module_op_.name == nullptr;
  for (const Op* op = body.first; op != nullptr; op = op->next) {
    Prefetch(op->next, sizeof(Op));
    const std::string_view name = op->Text("sym_name");
    const Node* type = op->Find("function_type");
    const auto own = [op](std::string_view field) {
      const auto found = std::ranges::find(op->fields, field, &Field::name);
      return found != op->fields.end() ? found->value : nullptr;
    };
    try {
      if (op->role() == Role::kMesh && op->Find("mesh") != nullptr) {
        meshes.emplace(name, ReadShardy(*FindField(op->fields, "mesh"), &ShardyReader::ReadMesh));
      } else if (op->role() == Role::kFunction && type != nullptr && type->type != nullptr) {
        Function& function = functions_.emplace_back(
            Function{op, name, type->type, own("arg_attrs"), own("res_attrs"), functions_.size()});
        if (!functions_by_name_.Insert(name, &function).second)
          Refuse("redefined-name"_code, op->spans.name, "`@{}` is defined twice", name);
      } else if (op->name == nullptr) {
        has_lost_symbol_ = true;
      } else if (op->name->row != nullptr) {
        Refuse("outside-function"_code, op->spans.opcode,
               "this `{}` stands where only a whole function or a mesh can", op->name->written);
      } else if (!lenient || op->name->is_too_new) {
        has_lost_symbol_ = true;
        throw Mistake{DescribeUnknownOp(tree, *op)};
      }
    } catch (const Mistake& mistake) {
      diagnostics.Add(mistake.diagnostic);
    }
  }
}

Importer::Function* Importer::FindEntry() {
  const auto has_body = [](const Function& function) {
    return !function.op->regions.empty() && function.op->regions[0].first != nullptr &&
           function.op->regions[0].arguments.count == function.type->members.size();
  };
  Function* const* main = functions_by_name_.Find("main");
  if (main != nullptr && has_body(**main)) return *main;
  TextMap<bool> called;
  for (const Function& function : functions_)
    ForEachReference(tree, *function.op,
                     [&](std::string_view name, bool) { called.Insert(name, true); });
  std::vector<Function*> candidates;
  for (Function& function : functions_) {
    if (has_body(function) && called.Find(function.name) == nullptr)
      candidates.push_back(&function);
  }
  std::ranges::stable_partition(candidates, [](const Function* function) {
    return function->op->Text("sym_visibility") != "private";
  });
  if (candidates.empty() && !has_lost_symbol_)
    diagnostics.Error("no-entry"_code, module_op_.spans.opcode,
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

// All but those that only stand for an op that HLO has. The entry is last, unless it is called.
std::vector<Importer::Function*> Importer::CalleesFirst(Function& entry) {
  // By the function's number.
  std::vector<absl::InlinedVector<Function*, 2>> callees(functions_.size());
  std::vector<bool> is_named(functions_.size());
  for (const Function& function : functions_) {
    ForEachReference(tree, *function.op, [&](std::string_view name, bool is_needed) {
      Function* const* callee = functions_by_name_.Find(name);
      if (callee != nullptr) is_named[(*callee)->number] = true;
      if (callee != nullptr && is_needed) callees[function.number].push_back(*callee);
    });
  }
  std::vector<std::pair<Function*, bool>> pending = {{&entry, false}};
  for (Function& function : functions_) {
    if (!is_named[function.number] && &function != &entry && !function.op->regions.empty() &&
        function.op->regions[0].first != nullptr)
      pending.emplace_back(&function, false);
  }
  std::vector<Function*> order;
  for (std::vector<bool> is_seen(functions_.size()); !pending.empty();) {
    const auto [function, has_callees_done] = pending.back();
    pending.pop_back();
    if (has_callees_done) order.push_back(function);
    if (is_seen[function->number]) continue;
    is_seen[function->number] = true;
    pending.emplace_back(function, true);
    const auto& next = callees[function->number];
    for (size_t i = next.size(); i-- > 0;) pending.emplace_back(next[i], false);
  }
  return order;
}

void Importer::ImportProgram(Function& entry, const std::optional<std::vector<Given>>& given) {
  refines = given.has_value();
  module.Reserve(tree.modules.size() == 1 ? tree.value_count() + tree.value_count() / 2 : 0);
  for (Function* function : refines ? std::vector<Function*>() : CalleesFirst(entry)) {
    try {
      Instantiate(*function, {}, function->op->spans.name);
    } catch (const Mistake&) {
      continue;  // Whatever calls it reports that.
    }
  }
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
  if (op.regions.empty() || op.regions[0].first == nullptr ||
      op.regions[0].arguments.count != function.type->members.size())
    Refuse("undefined-computation"_code, where, "`@{}` has no body that fits its type", name);
  constexpr size_t kMostInstances = 1 << 12;
  if (function.instances.size() >= kMostInstances)
    throw Failure("`@{}` is called with more than {} different sizes", name, kMostInstances);
  const Nesting nesting(depth_, where);
  if (function.instances.empty()) CheckReturnedTypes(tree, function, diagnostics);
  function.is_open = true;
  const std::string_view outer = std::exchange(function_name_, name);
  const CompId id = ImportFunction(function, given);
  function_name_ = outer;
  function.is_open = false;
  return refines ? function.instances[given] = id : function.unrefined.emplace(id);
}

CompId Importer::ImportFunction(Function& function, const std::vector<Given>& given) {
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
  const InstList results = ImportOps(body);
  std::optional<InstId> root;
  Attempt([&] { root = AnnotateResults(function, results); });
  return Close(function.name, root ? *root : Pack(results), op.spans.name);
}

}  // namespace hlotool::mlir
