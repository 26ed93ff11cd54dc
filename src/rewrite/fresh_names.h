#pragma once

#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/text_map.h"

namespace hlotool {

// Hands out names that nothing else has. Of `add.7` it keeps only that `add` has got as far as 7,
// since a table of all the names of a large module takes longer to fill than most rewrites do.
class FreshNames {
 public:
  // Its text must stay.
  void Note(std::string_view name);
  // `stem` itself, or it with a dot and a number. The text is kept in `arena`.
  std::string_view Claim(std::string_view stem, Arena& arena);

 private:
  struct Stem {
    int64_t highest = 0;
    bool is_taken = false;  // As a name of its own.
  };

  bool IsAmongNumbered(std::string_view name) const;

  TextMap<Stem> stems_;
};

}  // namespace hlotool
