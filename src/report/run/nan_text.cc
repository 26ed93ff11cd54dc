#include "report/run/nan_text.h"

#include "base/escape.h"
#include "base/format.h"

namespace hlotool {

std::string AtIndex(const Dims& index) {
  return index.empty() ? "" : Format(" at [{}]", Join(index));
}

std::string PlaceText(const StepPlace& place, std::string_view after_name) {
  std::string text =
      Printable(Format("`{}` ({}, {}){}", place.name, place.op, place.shape, after_name)) + "\n";
  if (!place.python.empty() || !place.op_name.empty()) {
    text += Printable(Format("    {}{}{}{}", place.python.empty() ? "in " : "from ", place.python,
                             place.python.empty() || place.op_name.empty() ? "" : ", in ",
                             place.op_name)) +
            "\n";
  }
  if (!place.trips.empty())
    text += Format("    in loop trip {}, counting from 0\n", Join(place.trips, " / "));
  if (place.device) text += Format("    on device {}\n", *place.device);
  return text;
}

std::string NanText(const std::optional<NanStory>& story, bool saw_any) {
  if (!story) {
    return Format("No NaN or infinity reaches the result.{}\n",
                  saw_any ? " Some are made on the way, and dropped." : "");
  }
  std::string text =
      Format("result-{} is {}{}.\n", story->result, story->value, AtIndex(story->index));
  for (const OddValue& cause : story->causes) {
    const bool is_first = &cause == story->causes.data();
    text += is_first ? "It comes from " : Format("The {} behind that comes from ", cause.value);
    if (!cause.place) {
      text += Format("an argument{}.\n", AtIndex(cause.index));
      continue;
    }
    std::string made = Format(", which gives {}{}", cause.value, AtIndex(cause.index));
    for (const auto& [name, value] : cause.operands)
      made += Format("{} {} = {}", &name == &cause.operands[0].first ? " of" : " and", name, value);
    text += PlaceText(*cause.place, made);
  }
  return text;
}

}  // namespace hlotool
