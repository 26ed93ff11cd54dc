#include "report/table.h"

#include <algorithm>

#include "base/escape.h"

namespace hlotool {

std::string Table(std::string_view sides, std::vector<Row> rows) {
  std::vector<size_t> widths(sides.size());
  for (Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], CountCodePoints(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - CountCodePoints(row[i]), ' ');
      text += "  " + (sides[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace hlotool
