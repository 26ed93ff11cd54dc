// Functions of f32 and f64 in terms of others. Near zero they use series, not tricks that rely on
// how `(1 + x) - 1` rounds: compilers simplify those away.
#include <cmath>
#include <numbers>

#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/special.h"

namespace hlotool::formula {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// The sum of coefficient(k) x^k, with as many terms as the type needs where |x| <= `reach`.
Value PowerSeries(Value x, double reach, double (*coefficient)(int)) {
  const double negligible = std::ldexp(1, -Info(x.type()).format.mantissa_bits - 2);
  int last = 1;
  while (std::abs(coefficient(last + 1)) * std::pow(reach, last + 1) > negligible) ++last;
  Value sum = x.Filled(coefficient(last));
  for (int k = last; k-- > 0;) sum = sum * x + coefficient(k);
  return sum;
}

double OddReciprocal(int k) { return 1.0 / (2 * k + 1); }

Value Expm1BySeries(Value x) {
  const Value near = x * PowerSeries(x, 0.5, [](int k) { return 1 / std::tgamma(k + 2); });
  return Select(Abs(x) < 0.5, near, Exp(x) - 1);
}

// log(1 + x) is 2 atanh(x / (2 + x)).
Value Log1pBySeries(Value x) {
  const Value s = x / (2 + x);
  const Value near = x * (2 / (2 + x)) * PowerSeries(s * s, 0.04, OddReciprocal);
  return Select(Abs(s) < 0.2, near, Log(1 + x));
}

Value TanhByExpm1(Value x) {
  const Value grown = Expm1(2 * Min(Abs(x), 20));
  return Sign(x) * (grown / (grown + 2));
}

// e^x / 2, also where e^x itself would overflow.
Value HalfExp(Value x) {
  const Value root = Exp(x * 0.5);
  return root * 0.5 * root;
}

Value SinhByExpm1(Value x) {
  const Value size = Abs(x);
  const Value grown = Expm1(size);
  return Sign(x) * Select(size > 20, HalfExp(size), (grown + grown / (grown + 1)) * 0.5);
}

// Past this, the 1 in x^2 + 1 is lost in either type.
constexpr double kHuge = 1e9;

Value AsinhByLog(Value x) {
  const Value a = Abs(x);
  return Sign(x) * Select(a > kHuge, Log(a) + ln2, Log1p(a + a * a / (1 + Sqrt(1 + a * a))));
}

Value AcoshByLog(Value x) {
  const Value t = x - 1;
  return Select(x < 1, NAN, Select(x > kHuge, Log(x) + ln2, Log1p(t + Sqrt(t * (x + 1)))));
}

Value Atan2BySeries(Value y, Value x) {
  const Value low = Min(Abs(x), Abs(y));
  const Value high = Max(Abs(x), Abs(y));
  const Value t = Select(high == 0, 0, Select(low == high, 1, low / high));
  const Value is_far = t > std::tan(pi / 8);
  const Value u = Select(is_far, (t - 1) / (t + 1), t);
  const Value near = u * PowerSeries(-(u * u), 0.172, OddReciprocal);
  const Value octant = Select(is_far, near + pi / 4, near);
  const Value quadrant = Select(Abs(y) > Abs(x), pi / 2 - octant, octant);
  return CopySign(Select(IsNegative(x), pi - quadrant, quadrant), y);
}

// A step of Newton's method makes up for the rounded third.
Value CbrtByPower(Value x) {
  const Value size = Abs(x);
  const Value root = Pow(size, 1.0 / 3);
  const Value better = root - (root - size / (root * root)) * (1.0 / 3);
  return Select((size > 0) & (size < INFINITY), Sign(x) * better, x);
}

Value ErfBySeries(Value x) {
  const Value near = x * PowerSeries(-(x * x), 1, [](int k) {
                       return 2 * std::numbers::inv_sqrtpi * OddReciprocal(k) / std::tgamma(k + 1);
                     });
  return Select(Abs(x) < 1, near, Sign(x) * (1 - Erfc(Abs(x))));
}

Value PowerByLog(Value x, Value y) {
  const Value size = Abs(x);
  const Value is_whole = Floor(y) == y;
  const Value is_odd = is_whole & (Floor(y * 0.5) * 2 != y);
  const Value is_one = (y == 0) | (x == 1) | ((size == 1) & is_whole);
  const Value power = Select(is_one, 1, Exp(y * Log(size)));
  const Value is_real = is_whole | ~(x < 0) | (size == INFINITY);
  return Select(is_real, Select(is_odd & IsNegative(x), -power, power), NAN);
}

// clang-format off
constexpr Decomposition kTranscendentalRows[] = {
    {{kSqrt}, IsFloat, "by rsqrt", [](Value x) { return 1 / Rsqrt(x); }, kInF32},
    {{kSqrt}, IsFloat, "as a power", [](Value x) { return Select(x > 0, Pow(x, 0.5), Select(x < 0, NAN, x)); }, kInF32},
    {{kRsqrt}, IsFloat, "by sqrt", [](Value x) { return 1 / Sqrt(x); }, kInF32},
    {{kCbrt}, IsFloat, "as a power", CbrtByPower, kInF32},
    {{kPower}, IsFloat, "by exponential and log", PowerByLog, kInF32},
    {{kExponential}, IsFloat, "as a power", [](Value x) { return Pow(std::numbers::e, x); }, kInF32},
    {{kExponentialMinusOne}, IsFloat, "by a series and exponential", Expm1BySeries, kInF32},
    {{kLogPlusOne}, IsFloat, "by a series and log", Log1pBySeries, kInF32},
    {{kLogistic}, IsFloat, "by exponential", [](Value x) { return 1 / (1 + Exp(-x)); }, kInF32},
    {{kTanh}, IsFloat, "by exponential-minus-one", TanhByExpm1, kInF32},
    {{kSinh}, IsFloat, "by exponentials", SinhByExpm1, kInF32},
    {{kCosh}, IsFloat, "by exponentials", [](Value x) { return HalfExp(x) + HalfExp(-x); }, kInF32},
    {{kAsinh}, IsFloat, "by logs", AsinhByLog, kInF32},
    {{kAcosh}, IsFloat, "by logs", AcoshByLog, kInF32},
    {{kAtanh}, IsFloat, "by logs", [](Value x) { return (Log1p(x) - Log1p(-x)) * 0.5; }, kInF32},
    {{kTan}, IsFloat, "by sine and cosine", [](Value x) { return Sin(x) / Cos(x); }, kInF32},
    {{kAsin}, IsFloat, "by atan2", [](Value x) { return Atan2(x, Sqrt((1 - x) * (1 + x))); }, kInF32},
    {{kAcos}, IsFloat, "by atan2", [](Value x) { return Atan2(Sqrt((1 - x) * (1 + x)), x); }, kInF32},
    {{kAtan2}, IsFloat, "by a series", Atan2BySeries, kInF32},
    {{kErf}, IsFloat, "by series", ErfBySeries, kInF32},
};
// clang-format on

}  // namespace

std::span<const Decomposition> TranscendentalRows() { return kTranscendentalRows; }

}  // namespace hlotool::formula
