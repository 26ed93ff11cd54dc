#include "report/compare/writer.h"

#include "base/escape.h"
#include "base/format.h"
#include "base/json_writer.h"
#include "report/run/nan_text.h"

namespace hlotool {
namespace {

std::string WorstText(const WorstElement& worst, const std::array<std::string, 2>& names) {
  return Format("    {} of {} differ; the worst{} is {} in {} and {} in {}\n", worst.differing,
                Counted(worst.count, "value"), AtIndex(worst.index), worst.values[0],
                Printable(names[0]), worst.values[1], Printable(names[1]));
}

void WriteWorst(JsonWriter& json, const std::optional<WorstElement>& worst) {
  json.Key("worst");
  if (!worst) return static_cast<void>(json.Null());
  json.BeginObject(JsonWriter::kInline)
      .Key("index")
      .Array(worst->index)
      .Key("values")
      .Array(worst->values);
  json.Field("differing", worst->differing).Field("count", worst->count).End();
}

void WritePlace(JsonWriter& json, std::string_view key, const std::optional<StepPlace>& place) {
  json.Key(key);
  if (!place) return static_cast<void>(json.Null());
  json.BeginObject(JsonWriter::kInline).Field("name", place->name).Field("op", place->op);
  json.Field("shape", place->shape)
      .FieldOrNull("source", place->python)
      .FieldOrNull("op_name", place->op_name);
  json.Key("trips").Array(place->trips).Field("device", place->device.value_or(0)).End();
}

}  // namespace

void WriteCompareText(const ValueComparison& comparison, const std::array<std::string, 2>& names,
                      Output& out) {
  const std::optional<Mismatch>& mismatch = comparison.mismatch;
  if (!mismatch) {
    std::string text =
        Format("The two agree on {} in {}{}, with rtol {:.2g}.\n",
               Counted(comparison.results, "result"), Counted(comparison.runs, "run"),
               comparison.made_up_arguments ? " on made-up arguments" : "", comparison.rtol);
    if (comparison.ignores_arguments)
      text += "warning: the results did not depend on the arguments, so this shows little\n";
    if (comparison.never_finite)
      text += "warning: a result was never finite, so this shows little\n";
    return out.Write(text);
  }
  std::string text =
      Format("The two differ in result-{}{}, past rtol {:.2g}:\n", mismatch->result,
             comparison.made_up_arguments ? " on made-up arguments" : "", comparison.rtol) +
      WorstText(mismatch->worst, names);
  if (const std::optional<Culprit>& culprit = mismatch->culprit) {
    text += "They first part at " + PlaceText(culprit->place, " in " + names[culprit->side]);
    if (culprit->worst) text += WorstText(*culprit->worst, names);
    if (culprit->counterpart)
      text += "Its counterpart is " +
              PlaceText(*culprit->counterpart, " in " + names[1 - culprit->side]);
  }
  out.Write(text);
}

void WriteCompareJson(const ValueComparison& comparison, const std::array<std::string, 2>& names,
                      Output& out) {
  const std::optional<Mismatch>& mismatch = comparison.mismatch;
  JsonWriter json(out);
  json.BeginObject()
      .Field("schema_version", 1)
      .Field("command", "compare")
      .Key("files")
      .Array(names);
  json.Field("ok", !mismatch).Field("runs", comparison.runs).Field("rtol", comparison.rtol);
  json.Field("made_up_arguments", comparison.made_up_arguments);
  json.Field("ignores_arguments", comparison.ignores_arguments)
      .Field("never_finite", comparison.never_finite);
  json.Key("difference");
  if (!mismatch) return static_cast<void>(json.Null().End());
  json.BeginObject().Field("result", mismatch->result);
  WriteWorst(json, mismatch->worst);
  json.Key("culprit");
  if (const std::optional<Culprit>& culprit = mismatch->culprit) {
    json.BeginObject().Field("file", names[culprit->side]);
    WritePlace(json, "instruction", culprit->place);
    WritePlace(json, "counterpart", culprit->counterpart);
    WriteWorst(json, culprit->worst);
    json.End();
  } else {
    json.Null();
  }
  json.End().End();
}

}  // namespace hlotool
