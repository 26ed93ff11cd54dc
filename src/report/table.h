#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hlotool {

using Row = std::vector<std::string>;

// Indented, in columns. `sides` has `<` or `>` for each. The cells may hold any text.
std::string Table(std::string_view sides, std::vector<Row> rows);

}  // namespace hlotool
