#include "loader/mlir_lines.h"

#include <algorithm>

#include "loader/hlo_lines.h"
#include "loader/line_prefix.h"
#include "loader/picked_text.h"
#include "loader/unwrap.h"

namespace hlotool {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

// How the lines outside any braces start.
constexpr std::string_view kOpenings[] = {
    "module @",    "module {",           "module attributes {", "\"builtin.module\"(",
    "func.func @", "func.func public @", "func.func private @", "{-#"};

// As in `#name = ...`, whatever follows, so that a damaged alias is reported and not dropped.
bool DefinesAlias(std::string_view line) {
  const size_t space = line.find(' ');
  return line.starts_with('#') && space != kAbsent && space > 1 && line[1] != '#' &&
         line.substr(space).starts_with(" =");
}

size_t FindOpening(std::string_view line) {
  if (DefinesAlias(line)) return 0;
  size_t first = kAbsent;
  // In a sentence these are followed by more words, and in code by a brace.
  if (line.find('{') != kAbsent) {
    for (const std::string_view opening : kOpenings) first = std::min(first, line.find(opening));
  }
  const size_t definition = line.find(" = loc(");
  return definition != kAbsent ? std::min(first, line.substr(0, definition).rfind('#')) : first;
}

bool StartsAsMlirLine(std::string_view message) {
  constexpr std::string_view kStarts[] = {"%",       "func.func", "sdy.mesh", "\"func.",
                                          "module ", "#loc",      "return"};
  return std::ranges::any_of(
      kStarts, [&](std::string_view start) { return Trimmed(message).starts_with(start); });
}

// The start of `line` up to the brace that closes the last one open, and that brace's location.
std::string_view UpToClose(std::string_view line, size_t& open) {
  bool in_string = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (in_string && line[i] == '\\')
      ++i;
    else if (line[i] == '"')
      in_string = !in_string;
    else if (!in_string && line[i] == '{')
      ++open;
    else if (!in_string && line[i] == '}' && open > 0)
      --open;
  }
  const bool ends_in_parentheses = line.find(" loc(") != kAbsent || line.find("-> (") != kAbsent;
  const size_t last = line.find_last_of(ends_in_parentheses ? "})" : "}");
  return open > 0 || last == kAbsent ? line : line.substr(0, last + 1);
}

}  // namespace

std::shared_ptr<const SourceFile> PickMlir(const std::shared_ptr<const SourceFile>& original) {
  const auto has = [&](std::string_view sign) { return original->text().find(sign) != kAbsent; };
  if (std::ranges::none_of(kMlirSigns, has) || !has("hlo.")) return nullptr;
  const std::shared_ptr<const SourceFile> source = Unwrap(original);
  PickedText picked(source);
  size_t open = 0;
  std::string_view before_opening;
  std::optional<LinePrefix> prefix;
  bool has_braces = false;
  for (std::string_view rest = source->text(); !rest.empty();) {
    std::string_view line = TakeLine(rest);
    if (open == 0) {
      const size_t opening = FindOpening(line);
      if (opening == kAbsent) continue;
      before_opening = line.substr(0, opening);
      line.remove_prefix(opening);
      prefix.reset();
    } else {
      if (!prefix)
        prefix = LinePrefix::Shared(before_opening, line, StartsAsMlirLine).value_or(LinePrefix());
      if (const auto match = prefix->Strip(line)) line = match->message;
    }
    picked.Copy(UpToClose(line, open));
    picked.Put("\n");
    has_braces |= open > 0;
  }
  return has_braces ? picked.Finish() : nullptr;
}

}  // namespace hlotool
