#include "evaluate/trace.h"

#include "evaluate/known_values.h"
#include "evaluate/movement.h"
#include "ir/python_source.h"

namespace hlotool {

size_t Trace::MakerOf(const Tensor& array) const {
  const auto found = makers_.find({array.data(), array.rank()});
  return found != makers_.end() && array.size() > 0 ? found->second : kArgument;
}

void Trace::See(const Sight& sight) {
  const Opcode opcode = sight.inst.opcode;
  if (opcode == Opcode::kTuple || opcode == Opcode::kGetTupleElement || IsAsync(opcode)) return;
  std::vector<Tensor> operands;
  for (const Value& operand : sight.operands)
    std::ranges::move(ArraysOf(operand), std::back_inserter(operands));
  std::vector<size_t> makers;
  for (const Tensor& operand : operands) makers.push_back(MakerOf(operand));
  const std::vector<Tensor> results = ArraysOf(sight.result);
  for (size_t part = 0; part < results.size(); ++part) {
    const Tensor& result = results[part];
    const bool is_handed_on = std::ranges::any_of(operands, [&](const Tensor& operand) {
      return operand.data() == result.data() && operand.rank() == result.rank();
    });
    if (is_handed_on || result.size() == 0) continue;
    makers_[{result.data(), result.rank()}] = steps_.size();
    on_step_(steps_.emplace_back(Step{&sight.inst, part, sight.device, sight.trips, makers}),
             result, operands);
  }
}

StepPlace PlaceOf(const Module& module, const Trace::Step& step, bool has_several_devices) {
  const PythonSource source = PythonSources(module).OfOrOfCaller(*step.inst);
  return {std::string(module.NameAsWritten(*step.inst)),
          module.OpInWords(*step.inst),
          ToString(*step.inst->shape),
          FileAndLine(source),
          std::string(source.op_name),
          step.trips,
          has_several_devices ? std::optional(step.device) : std::nullopt};
}

Dims IndexOfElement(const Dims& dims, int64_t element) {
  Dims index(dims.size());
  for (size_t i = dims.size(); i-- > 0; element /= dims[i]) index[i] = element % dims[i];
  return index;
}

std::string ElementText(const Tensor& tensor, int64_t element) {
  Store store;
  TextBuffer text;
  AppendValues(text, LiteralOf(Strided(tensor, {}, element, {}), store));
  return std::string(text.view());
}

}  // namespace hlotool
