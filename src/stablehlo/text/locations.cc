#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {

const Location* ValueReader::ReadLocationAndClose() {
  const Location* location = ReadLocation();
  in.Expect(')');
  return location;
}

const Location* ValueReader::ReadLocation() {
  if (in.Peek() != '#') return new (tree_.arena.Allocate<Location>(1)) Location(ReadNewLocation());
  const Place place = ScanPlace(in.here());
  if (place.number >= places_.size()) return &UseLocationAlias(in.ReadSigilName());
  in.MoveTo(place.end);
  return &places_[place.number];
}

Location ValueReader::ReadNewLocation() {
  const Nesting nesting(depth, in.SpanOf({in.here(), 1}));
  Location location;
  if (in.Peek() == '"') {
    location.text = in.ReadString(tree_.lasting);
    location.kind = in.Take(':') ? Location::Kind::kFile : Location::KindOfName(location.text);
    if (location.kind == Location::Kind::kFile) {
      ReadFilePosition(location);
    } else if (in.Take('(')) {
      location.first = ReadLocationAndClose();
    }
  } else if (in.Take("callsite(")) {
    location.kind = Location::Kind::kCall;
    location.first = ReadLocation();
    in.Expect("at");
    location.second = ReadLocationAndClose();
  } else if (in.TakeWord("fused")) {
    if (in.Peek() == '<') in.ReadBracketed();
    std::vector<const Location*> parts;
    in.Expect('[');
    in.ReadList(']', [&] { parts.push_back(ReadLocation()); });
    location = *tree_.Fuse(parts);
  } else if (in.Peek() == '#') {
    location = {.kind = Location::Kind::kFused, .first = ReadLocation()};
  } else if (!in.TakeWord("unknown")) {
    in.Fail("a location");
  }
  return location;
}

// `3`, `3:4`, `3:4 to :9` or `3:4 to 5:9`.
void ValueReader::ReadFilePosition(Location& location) {
  const auto read = [&] { return static_cast<int32_t>(in.ReadInteger()); };
  location.line = location.end_line = read();
  if (in.Take(':')) location.column = location.end_column = read();
  if (!in.TakeWord("to")) return;
  if (in.Peek() != ':') location.end_line = read();
  in.Expect(':');
  location.end_column = read();
}

// Most aliases are defined after the module that uses them, so a use leaves a place to fill in.
[[gnu::noinline]] Location& ValueReader::PlaceOf(LocationAlias& alias) {
  has_unplaced_alias_ = true;
  if (alias.location == nullptr || alias.module != module_count_) {
    const Location earlier = alias.location != nullptr ? *alias.location : Location();
    alias = {std::construct_at(tree_.arena.Allocate<Location>(1), earlier), module_count_};
  }
  return *alias.location;
}

bool ValueReader::DefinePlacedAlias(std::span<uint8_t> is_defined) {
  const auto [place, end] = ScanPlace(in.here());
  if (place >= places_.size() || is_defined[place] != 0) return false;
  in.MoveTo(end);
  if (!in.Take("= loc(")) return false;
  new (&places_[place]) Location(ReadNewLocation());
  is_defined[place] = 1;
  return in.Take(')');
}

void ValueReader::DefineLocationAlias(std::string_view name) {
  const Location location = ReadNewLocation();
  in.Expect(')');
  // A second definition belongs to the next module.
  LocationAlias& alias = locations_[name];
  if (alias.is_defined) alias = {};
  PlaceOf(alias) = location;
  alias.is_defined = true;
}

}  // namespace hlotool::mlir
