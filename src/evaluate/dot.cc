// dot, ragged-dot and scaled-dot, each as a batch of matrix products.
#include <algorithm>

#include "evaluate/convert.h"
#include "evaluate/factors.h"
#include "evaluate/kernel.h"
#include "evaluate/matrix_product.h"
#include "evaluate/movement.h"

namespace hlotool {
namespace {

// The part that each dimension of a factor plays.
struct Roles {
  Dims batch;
  Dims contracting;
  Dims group;
  Dims free;
};

Roles RolesOf(const Tensor& factor, const Dims& batch, const Dims& contracting, const Dims& group) {
  Roles roles = {batch, contracting, group};
  for (int64_t i = 0; i < factor.rank(); ++i) {
    if (!Contains(batch, i) && !Contains(contracting, i) && !Contains(group, i))
      roles.free.push_back(i);
  }
  return roles;
}

Roles LhsRoles(const KernelCall& call) {
  return RolesOf(call.operand(0), call.inst.Get(attr::kLhsBatchDims),
                 call.inst.Get(attr::kLhsContractingDims), {});
}

Roles RhsRoles(const KernelCall& call) {
  return RolesOf(call.operand(1), call.inst.Get(attr::kRhsBatchDims),
                 call.inst.Get(attr::kRhsContractingDims), call.inst.Get(attr::kRhsGroupDims));
}

struct Matrices {
  Tensor lhs;  // [batch, rows, depth]
  Tensor rhs;  // [batch, groups, depth, columns], or if it is turned [batch, columns, depth]
  bool is_rhs_turned = false;
  int64_t batch = 0;
  int64_t groups = 0;
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;

  // Into a sum that is [batch, rows, columns].
  MatrixProduct ProductAt(int64_t index, int64_t group = 0) const {
    return {.rows = rows,
            .depth = depth,
            .columns = columns,
            .lhs = {index * rows * depth, depth},
            .rhs = {(index * groups + group) * depth * columns, is_rhs_turned ? depth : columns},
            .sum = {index * rows * columns, columns},
            .is_rhs_turned = is_rhs_turned};
  }
};

Matrices AsMatrices(const KernelCall& call, const Tensor& lhs, const Tensor& rhs) {
  const Roles left = LhsRoles(call);
  const Roles right = RhsRoles(call);
  // Weights often lie that way round, and a transposed copy would cost as much as the product.
  const bool is_turned =
      call.inst.opcode != Opcode::kRaggedDot && right.contracting == Dims{rhs.rank() - 1} &&
      IsWideProduct(SumType(call), IndexCount(lhs, left.free), IndexCount(rhs, right.free));
  return {.lhs = Arranged(call, lhs, {left.batch, left.free, left.contracting}),
          .rhs = is_turned ? Arranged(call, rhs, {right.batch, right.free, right.contracting})
                           : Arranged(call, rhs,
                                      {right.batch, right.group, right.contracting, right.free}),
          .is_rhs_turned = is_turned,
          .batch = IndexCount(lhs, left.batch),
          .groups = IndexCount(rhs, right.group),
          .rows = IndexCount(lhs, left.free),
          .depth = IndexCount(lhs, left.contracting),
          .columns = IndexCount(rhs, right.free)};
}

Tensor Multiply(const KernelCall& call, const Tensor& lhs, const Tensor& rhs) {
  if (lhs.size() == 0 || rhs.size() == 0) return EmptySums(call);
  const Matrices matrices = AsMatrices(call, lhs, rhs);
  Tensor sum = Tensor::Zeros(SumType(call), call.result.dims);
  for (int64_t i = 0; i < matrices.batch; ++i)
    AddProduct(matrices.ProductAt(i), matrices.lhs, matrices.rhs, sum);
  return Convert(sum, call.result.type);
}

Value Dot(const KernelCall& call) { return Multiply(call, call.operand(0), call.operand(1)); }

// A run of rows, or of contracted indices, that belongs to one group.
struct Stretch {
  int64_t batch = 0;
  int64_t group = 0;
  int64_t start = 0;
  int64_t size = 0;
};

// `peers` are the dimensions that were flattened together with the ragged one. Group sizes are
// clamped to what is left of it.
template <class Visit>
void ForEachStretch(const KernelCall& call, int64_t batches, const Dims& peers, Visit visit) {
  const Tensor& lhs = call.operand(0);
  const auto ragged = std::ranges::find(peers, call.inst.Get(attr::kLhsRaggedDims)[0]);
  const int64_t outer = IndexCount(lhs, {peers.begin(), ragged});
  const int64_t length = lhs.dims()[*ragged];
  const int64_t inner = IndexCount(lhs, {ragged + 1, peers.end()});
  const Tensor sizes = Convert(call.operand(2), ElementType::kS64);
  const int64_t groups = sizes.dims().back();
  for (int64_t list = 0; list < batches * outer; ++list) {
    const int64_t* const counts = sizes.data<int64_t>() + (sizes.rank() == 1 ? 0 : list * groups);
    for (int64_t group = 0, start = 0; group < groups; ++group) {
      const int64_t size = std::clamp<int64_t>(counts[group], 0, length - start);
      visit(Stretch{list / outer, group, (list % outer * length + start) * inner, size * inner});
      start += size;
    }
  }
}

MatrixProduct ProductOfRows(const Matrices& matrices, const Stretch& stretch) {
  MatrixProduct product = matrices.ProductAt(stretch.batch, stretch.group);
  product.rows = stretch.size;
  product.lhs.offset += stretch.start * matrices.depth;
  product.sum.offset += stretch.start * matrices.columns;
  return product;
}

// The sum is [groups, batch, rows, columns].
MatrixProduct ProductOverDepths(const Matrices& matrices, const Stretch& stretch) {
  MatrixProduct product = matrices.ProductAt(stretch.batch);
  product.depth = stretch.size;
  product.lhs.offset += stretch.start;
  product.rhs.offset += stretch.start * matrices.columns;
  product.sum.offset += stretch.group * matrices.batch * matrices.rows * matrices.columns;
  return product;
}

Value RaggedDot(const KernelCall& call) {
  const Roles roles = LhsRoles(call);
  const int64_t ragged = call.inst.Get(attr::kLhsRaggedDims)[0];
  if (Contains(roles.batch, ragged)) return Dot(call);
  if (call.operand(0).size() == 0 || call.operand(1).size() == 0) return EmptySums(call);
  const Matrices matrices = AsMatrices(call, call.operand(0), call.operand(1));
  Tensor sum = Tensor::Zeros(SumType(call), call.result.dims);
  const bool by_rows = Contains(roles.free, ragged);
  ForEachStretch(
      call, matrices.batch, by_rows ? roles.free : roles.contracting, [&](const Stretch& stretch) {
        AddProduct(
            by_rows ? ProductOfRows(matrices, stretch) : ProductOverDepths(matrices, stretch),
            matrices.lhs, matrices.rhs, sum);
      });
  return Convert(sum, call.result.type);
}

// Each scale covers a block of the factor. A scalar in place of the scales leaves it as it is.
Tensor Scaled(const Tensor& factor, const Tensor& scales) {
  if (scales.rank() != factor.rank() || factor.size() == 0) return factor;
  Dims blocked;
  Dims scale_dimensions;
  for (int64_t i = 0; i < factor.rank(); ++i) {
    scale_dimensions.push_back(2 * i);
    blocked.insert(blocked.end(), {scales.dims()[i], factor.dims()[i] / scales.dims()[i]});
  }
  const Tensor spread = Broadcasted(Convert(scales, ElementType::kF64), blocked, scale_dimensions);
  Tensor scaled = Convert(factor, ElementType::kF64);
  scaled.Unshare();
  double* const values = scaled.mutable_data<double>();
  for (int64_t i = 0; i < spread.size(); ++i) values[i] *= spread.data<double>()[i];
  return scaled;
}

Value ScaledDot(const KernelCall& call) {
  return Multiply(call, Scaled(call.operand(0), call.operand(2)),
                  Scaled(call.operand(1), call.operand(3)));
}

}  // namespace

std::span<const KernelRow> DotKernels() {
  static constexpr KernelRow kRows[] = {
      {Opcode::kDot, Dot}, {Opcode::kRaggedDot, RaggedDot}, {Opcode::kScaledDot, ScaledDot}};
  return kRows;
}

}  // namespace hlotool
