#include "evaluate/first_nan.h"

#include <algorithm>
#include <cmath>

#include "evaluate/convert.h"
#include "evaluate/lanes.h"
#include "evaluate/manual_regions.h"
#include "evaluate/movement.h"
#include "ir/op_roles.h"

namespace hlotool {
namespace {

enum class Oddity : uint8_t { kNone, kInfinity, kNan };

// By element.
std::vector<Oddity> OdditiesOf(const Tensor& tensor) {
  std::vector<Oddity> found(tensor.size());
  const bool is_complex = IsComplex(tensor.type());
  if (!is_complex && !IsFloat(tensor.type())) return found;
  const Tensor wide = Convert(tensor, is_complex ? ElementType::kC128 : ElementType::kF64);
  for (int64_t i = 0, parts = is_complex ? 2 : 1; i < tensor.size() * parts; ++i) {
    const double x = wide.data<double>()[i];
    if (!std::isfinite(x))
      found[i / parts] =
          std::max(found[i / parts], std::isnan(x) ? Oddity::kNan : Oddity::kInfinity);
  }
  return found;
}

Oddity OddityAt(const Tensor& tensor, int64_t element) {
  return OdditiesOf(Strided(tensor, {}, element, {}))[0];
}

bool IsZeroAt(const Tensor& tensor, int64_t element) {
  return *Convert(Strided(tensor, {}, element, {}), ElementType::kPred).data<uint8_t>() == 0;
}

struct Spot {
  size_t operand = 0;
  int64_t element = 0;
};

// One element of what a step gave.
class Suspect {
 public:
  Suspect(const Module& module, const Trace::Step& step, int64_t element)
      : module_(module), step_(step), element_(element) {}

  bool IsElementwise() const { return Info(step_.inst->opcode).elementwise; }
  Spot Beside(size_t operand) const {
    return {operand, step_.operands[operand].rank() == 0 ? 0 : element_};
  }

  // An operand's element of this oddity, without which this one would not be as odd as it is.
  std::optional<Spot> Cause(Oddity oddity) const {
    std::vector<Spot> spots;
    for (size_t i = 0; i < step_.operands.size(); ++i) {
      if (IsElementwise()) {
        if (OddityAt(step_.operands[i], Beside(i).element) == oddity) spots.push_back(Beside(i));
        continue;
      }
      const std::vector<Oddity> all = OdditiesOf(step_.operands[i]);
      for (int64_t k = 0; k < std::ssize(all); ++k) {
        if (all[k] == oddity) spots.push_back({i, k});
      }
    }
    if (spots.empty()) return std::nullopt;
    if (!CanRunAgain()) {
      const auto same_place = std::ranges::find(spots, element_, &Spot::element);
      return same_place != spots.end() ? *same_place : spots[0];
    }
    if (StaysOddWithout(spots)) return std::nullopt;
    // The first that is enough, together with those before it.
    size_t low = 0;
    for (size_t high = spots.size() - 1; low < high;) {
      const size_t middle = (low + high) / 2;
      StaysOddWithout(std::span(spots).subspan(middle + 1)) ? high = middle : low = middle + 1;
    }
    return spots[low];
  }

 private:
  bool CanRunAgain() const {
    return !IsCollective(*step_.inst) && EdgeOf(*step_.inst) == RegionEdge::kNone &&
           step_.operands.size() == step_.inst->operands.size() &&
           step_.inst->shape->dynamic.empty();
  }

  // Runs the op again with ones at those spots.
  bool StaysOddWithout(std::span<const Spot> spots) const {
    std::vector<Positions> positions(step_.operands.size());
    for (const Spot spot : spots) positions[spot.operand].push_back(spot.element);
    std::vector<Value> operands;
    for (Tensor operand : step_.operands) {
      if (const Positions& own = positions[operands.size()]; !own.empty()) {
        Tensor ones = Tensor::Uninitialized(ElementType::kPred, {std::ssize(own)});
        std::fill_n(ones.mutable_data<uint8_t>(), own.size(), 1);
        operand.Unshare();
        Put(operand, own, Convert(ones, operand.type()));
      }
      operands.emplace_back(std::move(operand));
    }
    Interpreter::Shared shared(module_);
    Interpreter runner(shared, {});
    const Value again = FindKernel(step_.inst->opcode)(
        {module_, *step_.inst, operands, *step_.inst->shape, runner});
    return OddityAt(Convert(ArraysOf(again)[step_.part], step_.result.type()), element_) >=
           OddityAt(step_.result, element_);
  }

  const Module& module_;
  const Trace::Step& step_;
  int64_t element_;
};

class Tracer {
 public:
  Tracer(const Module& module, const Trace& trace, bool has_several_devices)
      : module_(module), trace_(trace), has_several_devices_(has_several_devices) {}

  std::vector<OddValue> CausesOf(Tensor array, size_t maker, int64_t element) const {
    std::vector<OddValue> causes;
    while (maker != Trace::kArgument && trace_.steps()[maker].result.size() > 0) {
      const Trace::Step& step = trace_.steps()[maker];
      const Suspect suspect(module_, step, element);
      const Oddity oddity = OddityAt(array, element);
      std::optional<Spot> next = suspect.Cause(oddity);
      if (!next) {
        causes.push_back(Described(array, maker, element));
        if (oddity == Oddity::kNan) next = suspect.Cause(Oddity::kInfinity);
        for (size_t i = 0; suspect.IsElementwise() && i < step.operands.size(); ++i) {
          causes.back().operands.emplace_back(
              module_.NameAsWritten(module_[step.inst->operands[i]]),
              ElementText(step.operands[i], suspect.Beside(i).element));
        }
      }
      if (!next) {
        // A divisor comes last.
        for (size_t i = step.operands.size(); suspect.IsElementwise() && i-- > 0;) {
          if (!IsZeroAt(step.operands[i], suspect.Beside(i).element)) continue;
          causes.push_back(
              Described(step.operands[i], BeforeMoves(step.makers[i]), suspect.Beside(i).element));
          break;
        }
        return causes;
      }
      array = step.operands[next->operand];
      maker = step.makers[next->operand];
      element = next->element;
    }
    causes.push_back(Described(array, maker, element));
    return causes;
  }

 private:
  size_t BeforeMoves(size_t maker) const {
    using enum Opcode;
    while (maker != Trace::kArgument) {
      const Trace::Step& step = trace_.steps()[maker];
      const Opcode opcode = step.inst->opcode;
      if (opcode != kBroadcast && opcode != kReshape && opcode != kBitcast && opcode != kTranspose)
        break;
      maker = step.makers[0];
    }
    return maker;
  }

  OddValue Described(const Tensor& array, size_t maker, int64_t element) const {
    OddValue odd = {.index = IndexOfElement(array.dims(), element),
                    .value = ElementText(array, element)};
    if (maker == Trace::kArgument) return odd;
    const Trace::Step& step = trace_.steps()[maker];
    odd.place = PlaceOf(module_, step, has_several_devices_);
    if (step.inst->shape->is_array() && step.inst->shape->dims != array.dims()) odd.index.clear();
    return odd;
  }

  const Module& module_;
  const Trace& trace_;
  bool has_several_devices_;
};

}  // namespace

NanFinder::NanFinder(const Module& module)
    : module_(module),
      trace_([this](Trace::Step& step, const Tensor& result, std::span<const Tensor> operands) {
        if (std::ranges::max(OdditiesOf(result)) == Oddity::kNone) return;
        saw_any_ = true;
        step.result = result;
        step.operands.assign(operands.begin(), operands.end());
      }) {}

std::optional<NanStory> NanFinder::Explain(const std::vector<std::vector<Tensor>>& results) const {
  for (const Oddity wanted : {Oddity::kNan, Oddity::kInfinity}) {
    for (const std::vector<Tensor>& own : results) {
      for (size_t i = 0; i < own.size(); ++i) {
        const std::vector<Oddity> all = OdditiesOf(own[i]);
        const int64_t element = std::ranges::find(all, wanted) - all.begin();
        if (element == own[i].size()) continue;
        return NanStory{i, IndexOfElement(own[i].dims(), element), ElementText(own[i], element),
                        Tracer(module_, trace_, results.size() > 1)
                            .CausesOf(own[i], trace_.MakerOf(own[i]), element)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace hlotool
