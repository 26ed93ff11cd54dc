#include "stablehlo/sizes/open_signature.h"

#include <algorithm>
#include <charconv>

#include "stablehlo/text/cursor.h"

namespace hlotool::mlir {
namespace {

// An assertion's message lists the arguments with symbolic shapes: `args[0].shape = (2*b, 4)`.
std::vector<SymbolicShape> ShapesInMessage(std::string_view message) {
  constexpr std::string_view kMark = ".shape = (";
  message = message.substr(0, message.find("Obtained dimension variables"));
  std::vector<SymbolicShape> shapes;
  for (size_t at = message.find(kMark); at != message.npos; at = message.find(kMark, at)) {
    SymbolicShape& shape = shapes.emplace_back();
    size_t begin = at += kMark.size();
    for (int depth = 1; depth > 0 && at < message.size(); ++at) {
      depth += static_cast<int>(message[at] == '(') - static_cast<int>(message[at] == ')');
      if (depth > 1 || (depth == 1 && message[at] != ',')) continue;
      begin = std::min(message.find_first_not_of(' ', begin), at);
      if (begin < at) shape.push_back(message.substr(begin, at - begin));
      begin = at + 1;
    }
  }
  return shapes;
}

std::vector<SymbolicShape> ShapesInAssertions(const Op& function) {
  for (const Op* op = function.regions[0].first; op != nullptr; op = op->next) {
    if (op->role() != Role::kCustomCall) continue;
    if (auto shapes = ShapesInMessage(op->Text("error_message")); !shapes.empty()) return shapes;
  }
  return {};
}

}  // namespace

OpenSignature::OpenSignature(const Importer::Function& entry, const Export& container,
                             const Specialization& choices)
    : types_(entry.type->members) {
  if (!types_.empty() && types_[0]->shape != nullptr && types_[0]->shape->is_scalar() &&
      IsInteger(types_[0]->element)) {
    const Field* constant =
        FindField(Importer::ArgumentAttributes(entry, 0), "jax.global_constant");
    takes_platform_ = container.platforms.size() > 1 ||
                      (constant != nullptr && constant->value->text == "_platform_index");
  }
  ChoosePlatform(container, choices);
  if (std::ranges::none_of(types_, &Type::has_open_size)) return;
  FindDimensions(container.argument_shapes.empty() ? ShapesInAssertions(*entry.op)
                                                   : container.argument_shapes);
  TakeSizes(choices);
  TakeArguments(choices);
  for (bool has_learnt = true; has_learnt;) {
    has_learnt = std::ranges::any_of(dimensions_, [&](const Dimension& one) {
      return one.size && SolveForSize(one.expression, *one.size, variables_);
    });
  }
  for (const Dimension& dimension : dimensions_) {
    if (dimension.size) continue;
    dimension.expression.empty() ? lacking_.push_back(dimension.place)
                                 : void(EvaluateSize(dimension.expression, variables_, &lacking_));
  }
}

// Only the order ties the shapes to the arguments, since some of those may be tokens or dropped.
void OpenSignature::FindDimensions(std::vector<SymbolicShape> shapes) {
  std::erase_if(shapes, [](const SymbolicShape& shape) {
    return std::ranges::all_of(
        shape, [](std::string_view size) { return std::ranges::all_of(size, IsDigit); });
  });
  const bool has_names = std::ssize(shapes) == std::ranges::count_if(types_, &Type::has_open_size);
  for (size_t i = 0, open = 0; i < types_.size(); ++i) {
    if (!types_[i]->has_open_size) continue;
    const Dims& sizes = types_[i]->shape->dims;
    const bool is_named = has_names && shapes[open].size() == sizes.size();
    for (size_t d = 0; d < sizes.size(); ++d) {
      if (sizes[d] != Shape::kUnbounded) continue;
      dimensions_.push_back({i, d, Format("arg{}.{}", i, d), is_named ? shapes[open][d] : ""});
    }
    ++open;
  }
}

void OpenSignature::ChoosePlatform(const Export& container, const Specialization& choices) {
  const std::vector<std::string_view>& names = container.platforms;
  const std::string& wanted =
      choices.platform.empty() ? choices.default_platform : choices.platform;
  int64_t index = std::ranges::find(names, wanted) - names.begin();
  const bool is_number = !wanted.empty() && std::ranges::all_of(wanted, IsDigit);
  if (is_number) std::from_chars(wanted.data(), wanted.data() + wanted.size(), index);
  if (index < std::ssize(names) || (is_number && names.empty())) {
    if (takes_platform_) platform_ = index;
  } else if (!choices.platform.empty() && !names.empty()) {
    throw Failure("it was not exported for `{}`, but for {}", wanted, Join(names));
  } else if (!choices.platform.empty() && takes_platform_) {
    throw Failure(
        "it does not name its platforms\ngive the place of `{}` among those of the export, from 0, "
        "as in --platform 0",
        wanted);
  }
}

void OpenSignature::TakeSizes(const Specialization& choices) {
  std::vector<std::string_view> names;
  for (const Dimension& dimension : dimensions_) EvaluateSize(dimension.expression, {}, &names);
  for (const auto& [name, value] : choices.sizes) {
    if (const auto placed = std::ranges::find(dimensions_, name, &Dimension::place);
        placed != dimensions_.end()) {
      placed->size = value;
    } else if (const auto named = std::ranges::find(names, name); named != names.end()) {
      variables_[*named] = value;
    } else {
      for (const Dimension& dimension : dimensions_) {
        if (dimension.expression.empty()) names.push_back(dimension.place);
      }
      throw Failure("it has no symbolic size `{}`, but {}", name, Join(names));
    }
  }
}

void OpenSignature::TakeArguments(const Specialization& choices) {
  size_t slot = 0;
  auto next = dimensions_.begin();
  for (size_t i = platform_ ? 1 : 0; choices.dims_of_argument && i < types_.size(); ++i) {
    const Shape* shape = types_[i]->shape;
    if (shape == nullptr) return;
    const std::optional<Dims> dims =
        types_[i]->has_open_size ? choices.dims_of_argument(slot) : std::nullopt;
    if (dims && shape->is_array() && dims->size() != shape->dims.size())
      throw Failure("argument {} has {}, but the program takes {}", slot,
                    Counted(dims->size(), "dimension"), *shape);
    for (; next != dimensions_.end() && next->argument == i; ++next) {
      // Sizes that were given by name come first, and an argument that differs is refused later.
      if (dims && !next->size && !EvaluateSize(next->expression, variables_))
        next->size = (*dims)[next->index];
    }
    slot += std::ranges::count_if(shape->Leaves(), &Shape::is_array);
  }
}

bool OpenSignature::lacks_only_variables() const {
  return std::ranges::all_of(
      dimensions_, [](const Dimension& one) { return one.size || !one.expression.empty(); });
}

std::vector<Given> OpenSignature::Arguments(Store& store, std::span<const int64_t> assumed) const {
  Variables variables = variables_;
  for (size_t i = 0; i < assumed.size(); ++i) variables[lacking_[i]] = assumed[i];
  std::vector<Given> given(types_.size());
  if (platform_) given[0].value = Dims{*platform_};
  if (assumed.size() < lacking_.size()) return given;
  for (const Dimension& dimension : dimensions_) {
    const std::string_view expression =
        dimension.expression.empty() ? dimension.place : dimension.expression;
    const int64_t size =
        dimension.size ? *dimension.size : EvaluateSize(expression, variables).value_or(-1);
    if (size < 0) throw BrokenConstraint{Format("`{}` is then no size", dimension.expression)};
    const Shape*& refined = given[dimension.argument].shape;
    Shape shape = refined != nullptr ? *refined : *types_[dimension.argument]->shape;
    shape.dims[dimension.index] = size;
    shape.SetDynamic(dimension.index, false);
    refined = store.Intern(shape);
  }
  return given;
}

std::string OpenSignature::Describe(std::span<const int64_t> assumed) const {
  std::vector<std::string> parts;
  for (const auto& [name, value] : variables_) parts.push_back(Format("{}={}", name, value));
  for (size_t i = 0; i < assumed.size(); ++i)
    parts.push_back(Format("{}={}", lacking_[i], assumed[i]));
  for (const Dimension& dimension : dimensions_) {
    if (dimension.size && EvaluateSize(dimension.expression, variables_) != dimension.size)
      parts.push_back(Format("{}={}", dimension.place, *dimension.size));
  }
  return Join(parts);
}

}  // namespace hlotool::mlir
