#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// Between the first operand's shape and one value for each feature.
struct Features {
  const Op& op;

  Value Spread(Value x) const { return Broadcast(x, op[0].dims(), {op.Get(attr::kFeatureIndex)}); }
  Value Sum(Value x) const {
    return Reduce(x, OtherDimensions(x.rank(), {{op.Get(attr::kFeatureIndex)}}));
  }
  Value Share(Value sum) const { return sum / (op[0].size() / sum.size()); }
  Value InverseDeviation(Value variance) const { return Rsqrt(variance + op.Get(attr::kEpsilon)); }
  Value Normalized(Value mean, Value variance) const {
    return (op[0] - Spread(mean)) * Spread(InverseDeviation(variance) * op[1]) + Spread(op[2]);
  }
};

Expanded NormTraining(const Op& op) {
  const Features features = {op};
  const Value mean = features.Share(features.Sum(op[0]));
  const Value centred = op[0] - features.Spread(mean);
  const Value variance = features.Share(features.Sum(centred * centred));
  return Together({features.Normalized(mean, variance), mean, variance});
}

Expanded NormGradient(const Op& op) {
  const Features features = {op};
  const Value inverse = features.InverseDeviation(op[3]);
  const Value standard = (op[0] - features.Spread(op[2])) * features.Spread(inverse);
  const Value by_offset = features.Sum(op[4]);
  const Value by_scale = features.Sum(op[4] * standard);
  const Value unexplained = op[4] - features.Spread(features.Share(by_offset)) -
                            standard * features.Spread(features.Share(by_scale));
  return Together({features.Spread(op[1] * inverse) * unexplained, by_scale, by_offset});
}

Expanded NormInference(const Op& op) { return Features{op}.Normalized(op[3], op[4]); }

constexpr Decomposition kBatchNormRows[] = {
    {{kBatchNormInference}, IsFloat, "by its formula", NormInference, kInF32},
    {{kBatchNormTraining}, IsFloat, "by its formula", NormTraining, kInF32},
    {{kBatchNormGrad}, IsFloat, "by its formula", NormGradient, kInF32},
};

}  // namespace

std::span<const Decomposition> BatchNormRows() { return kBatchNormRows; }

}  // namespace hlotool::formula
