#include "passes/compare/side.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "evaluate/convert.h"
#include "evaluate/movement.h"
#include "evaluate/sharded_io.h"
#include "evaluate/tiles.h"

namespace hlotool::compare {
namespace {

// As `legalize` changes a signature: to another type, or from complex numbers to pairs of reals.
Tensor InTypeOf(const Tensor& argument, const Shape& slot) {
  Dims dims = argument.dims();
  if (IsComplex(argument.type()) && !IsComplex(slot.type)) {
    dims.push_back(2);
    return Convert(argument.Reinterpreted(ComponentType(argument.type()), dims), slot.type);
  }
  return Convert(argument, slot.type);
}

Tensor ByNearestPieces(const std::vector<Tensors>& by_device, size_t index, const Tensor& model,
                       const SplitPlan& plan, const Tolerance& tolerance) {
  const int64_t tiles = plan.shard_count();
  Tensor whole = Tensor::Zeros(by_device[0][index].type(), model.dims());
  Tensors wanted;
  for (const int64_t tile : Iota(tiles))
    wanted.push_back(Resized(CutTile(model, plan, tile), plan.Region(tile).extent));
  // The mean that counts is that of the whole.
  Tolerance loose = tolerance;
  if (tolerance.counts_mean)
    loose.atol +=
        tolerance.rtol * TypicalDifference(model, Tensor::Zeros(model.type(), model.dims()));
  std::vector<double> nearest(tiles, INFINITY);
  std::optional<std::pair<int64_t, Tensor>> stray;
  for (const Tensors& own : by_device) {
    std::pair<double, int64_t> best = {INFINITY, 0};
    for (const int64_t tile : Iota(tiles)) {
      const double excess =
          DistanceBetween(wanted[tile], Resized(own[index], wanted[tile].dims()), loose).excess;
      if (excess < nearest[tile] || &own == by_device.data())
        PutTile(whole, plan, tile, own[index]);
      nearest[tile] = std::min(nearest[tile], excess);
      best = std::min(best, {excess, tile});
    }
    if (best.first > 1) stray.emplace(best.second, own[index]);
  }
  // If the devices are no multiple of the tiles, some hold only padding.
  if (stray && std::ssize(by_device) % tiles == 0)
    PutTile(whole, plan, stray->first, stray->second);
  return whole;
}

}  // namespace

std::vector<Tensors> Side::Run(const Tensors& arguments, bool is_stacked, Watcher* watcher) const {
  const std::vector<ArgumentSlot> slots = ArgumentSlots(module_);
  Tensors own;
  for (const Tensor& argument : arguments)
    own.push_back(InTypeOf(argument, *slots[own.size()].shape));
  if (!spread_.is_per_device) return {Evaluate(module_, std::move(own), watcher)};
  RequireFewDevices(spread_.counts);
  return EvaluateOnDevices(module_, spread_.counts,
                           is_stacked ? Unstacked(own, spread_.counts.total())
                                      : CutArguments(module_, spread_.counts, own),
                           watcher);
}

Tensor Side::Whole(const std::vector<Tensors>& by_device, size_t index, const Tensor& model,
                   const Tolerance& tolerance) const {
  const Tensor& piece = by_device[0][index];
  const auto fail = [&] {
    return Failure("result {} is {} in one module and {} in the other", index,
                   Shape::Array(model.type(), model.dims()),
                   Shape::Array(piece.type(), piece.dims()));
  };
  if (!spread_.is_per_device) {
    const bool is_pairs = IsComplex(model.type()) != IsComplex(piece.type());
    if (is_pairs ? AsDoubles(piece).byte_size() != AsDoubles(model).byte_size()
                 : piece.dims() != model.dims())
      throw fail();
    return piece;
  }
  if (piece.rank() != model.rank() || IsComplex(model.type()) != IsComplex(piece.type()))
    throw fail();
  if (const Sharding* sharding = ResultShardings(module_)[index])
    return JoinResult(by_device, index, *sharding, model.dims());
  Dims counts;
  Dims paddings;
  for (int64_t i = 0; i < piece.rank(); ++i) {
    const int64_t size = piece.dims()[i];
    counts.push_back(size == 0 ? 1 : std::max<int64_t>((model.dims()[i] + size - 1) / size, 1));
    paddings.push_back(counts.back() * size - model.dims()[i]);
    if (paddings.back() < 0 || size > model.dims()[i]) throw fail();
  }
  const SplitPlan plan = SplitPlan::FromShard(piece.dims(), counts, paddings);
  if (plan.shard_count() > std::ssize(by_device)) throw fail();
  return ByNearestPieces(by_device, index, model, plan, tolerance);
}

}  // namespace hlotool::compare
