// All in complex doubles, which holds the other types and instantiates Eigen once.
#include "evaluate/factorizations.h"

#include <fnmatch.h>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <complex>

#include "base/failure.h"
#include "evaluate/convert.h"
#include "ir/backend_config.h"

namespace hlotool {
namespace {

using Matrix = Eigen::MatrixXcd;
using Matrices = std::vector<Matrix>;
using RowMajor =
    Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix Status(bool failed) { return Matrix::Constant(1, 1, failed ? 1 : 0); }

// Eigen's own LU takes only square matrices, and does not tell the swaps. They count from 1.
Matrices Lu(const Instruction&, Matrices in) {
  Matrix& a = in[0];
  Matrix swaps(std::min(a.rows(), a.cols()), 1);
  bool is_singular = false;
  for (Eigen::Index k = 0; k < swaps.rows(); ++k) {
    Eigen::Index pivot = k;
    const auto size = [&](Eigen::Index row) {
      return std::abs(a(row, k).real()) + std::abs(a(row, k).imag());
    };
    for (Eigen::Index row = k + 1; row < a.rows(); ++row)
      pivot = size(row) > size(pivot) ? row : pivot;
    swaps(k) = static_cast<double>(pivot + 1);
    a.row(k).swap(a.row(pivot));
    is_singular |= a(k, k) == 0.0;
    for (Eigen::Index row = k + 1; row < a.rows() && a(k, k) != 0.0; ++row) {
      a(row, k) /= a(k, k);
      for (Eigen::Index column = k + 1; column < a.cols(); ++column)
        a(row, column) -= a(row, k) * a(k, column);
    }
  }
  return {a, swaps, Status(is_singular)};
}

Matrices Qr(const Instruction&, Matrices in) {
  const Eigen::HouseholderQR<Matrix> qr(in[0]);
  return {qr.matrixQR(), qr.hCoeffs().conjugate()};
}

Matrices ProductOfReflectors(const Instruction&, Matrices in) {
  const Matrix& a = in[0];
  Matrix q = Matrix::Identity(a.rows(), a.cols());
  for (Eigen::Index k = std::min({in[1].size(), a.rows(), a.cols()}); k-- > 0;) {
    Matrix v = a.col(k);
    v.topRows(k).setZero();
    v(k) = 1;
    const Matrix along = Matrix(v.adjoint()) * q;
    q -= Matrix(in[1](k) * v) * along;
  }
  return {q};
}

Matrices Eigh(const Instruction& inst, Matrices in) {
  const bool is_lower = ConfigNumber(inst, "uplo", 0) == 'L' || ConfigWord(inst, "lower") == "true";
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(is_lower ? in[0] : Matrix(in[0].adjoint()));
  return {solver.eigenvectors(), solver.eigenvalues().cast<std::complex<double>>(),
          Status(solver.info() != Eigen::Success)};
}

// Only the leading vectors are kept if the result has room for no more.
Matrices Svd(const Instruction& inst, Matrices in) {
  const Eigen::JacobiSVD<Matrix, Eigen::HouseholderQRPreconditioner> svd(
      in[0], Eigen::ComputeFullU | Eigen::ComputeFullV);
  if (svd.info() != Eigen::Success) return {in[0], {}, {}, {}, Status(true)};
  const bool gives_v = inst.Get(attr::kCustomCallTarget).find("gesvdj") != std::string_view::npos;
  return {in[0], svd.singularValues().cast<std::complex<double>>(), svd.matrixU(),
          gives_v ? svd.matrixV() : Matrix(svd.matrixV().adjoint()), Status(false)};
}

Matrices SwapsAsPermutation(const Instruction& inst, Matrices in) {
  Matrix order(inst.shape->Leaves()[0]->dims.back(), 1);
  for (Eigen::Index i = 0; i < order.size(); ++i) order(i) = static_cast<double>(i);
  for (Eigen::Index i = 0; i < std::min(in[0].size(), order.size()); ++i) {
    const auto other = static_cast<Eigen::Index>(in[0](i).real());
    if (other >= 0 && other < order.size()) std::swap(order(i), order(other));
  }
  return {order};
}

struct Routine {
  const char* target;  // A glob.
  Matrices (*compute)(const Instruction&, Matrices);
  size_t operands = 1;
  int64_t rank = 2;  // Of the first operand, without its batch.
};

constexpr Routine kRoutines[] = {
    {"lapack_?getrf_ffi", Lu},
    {"cusolver_getrf_ffi", Lu},
    {"lapack_?geqrf_ffi", Qr},
    {"cusolver_geqrf_ffi", Qr},
    {"Qr", Qr},
    {"lapack_?[ou][rn]gqr_ffi", ProductOfReflectors, 2},
    {"cusolver_orgqr_ffi", ProductOfReflectors, 2},
    {"ProductOfElementaryHouseholderReflectors", ProductOfReflectors, 2},
    {"lapack_?[sh][ye]evd_ffi", Eigh},
    {"cusolver_syevd_ffi", Eigh},
    {"lapack_?ges[dv]d_ffi", Svd},
    {"cusolver_gesvdj_ffi", Svd},
    {"cu_lu_pivots_to_permutation", SwapsAsPermutation, 1, 1},
};

const Routine* FindRoutine(const Instruction& inst) {
  const std::string target(inst.Get(attr::kCustomCallTarget));
  const auto* found = std::ranges::find_if(
      kRoutines, [&](const Routine& one) { return fnmatch(one.target, target.c_str(), 0) == 0; });
  return found != std::end(kRoutines) ? found : nullptr;
}

// One member of the batch, as a matrix or a column.
Eigen::Map<RowMajor> MemberOf(Tensor& tensor, int64_t batch_rank, int64_t index) {
  const int64_t rows = tensor.rank() > batch_rank ? tensor.dims()[batch_rank] : 1;
  const int64_t columns = tensor.rank() > batch_rank + 1 ? tensor.dims().back() : 1;
  return {tensor.mutable_data<std::complex<double>>() + index * rows * columns, rows, columns};
}

}  // namespace

bool IsFactorization(const Module& module, const Instruction& inst) {
  const Routine* routine = FindRoutine(inst);
  if (routine == nullptr || inst.operands.size() != routine->operands) return false;
  const Dims& first = module.shape(inst.operands[0]).dims;
  const int64_t batch_rank = std::ssize(first) - routine->rank;
  ShapeList shapes = inst.shape->is_tuple() ? inst.shape->elements : ShapeList{inst.shape};
  if (batch_rank < 0 || shapes.empty() || shapes[0]->rank() != std::ssize(first) ||
      (routine->compute == Eigh && first[batch_rank] != first.back()))
    return false;
  for (const InstId operand : inst.operands) shapes.push_back(&module.shape(operand));
  return std::ranges::all_of(shapes, [&](const Shape* shape) {
    return shape->is_array() && shape->dynamic.empty() && shape->rank() >= batch_rank &&
           shape->rank() <= batch_rank + 2 &&
           std::equal(first.begin(), first.begin() + batch_rank, shape->dims.begin());
  });
}

Value Factorize(const KernelCall& call) {
  const Routine& routine = *FindRoutine(call.inst);
  const int64_t batch_rank = call.operand(0).rank() - routine.rank;
  const std::vector<const Shape*> shapes = call.result.Leaves();
  std::vector<Tensor> inputs;
  for (const Value& operand : call.operands)
    inputs.push_back(Convert(operand.array, ElementType::kC128));
  std::vector<Tensor> outputs;
  for (const Shape* shape : shapes)
    outputs.push_back(Tensor::Zeros(ElementType::kC128, shape->dims));
  const int64_t batch =
      inputs[0].size() == 0 ? 0 : inputs[0].size() / MemberOf(inputs[0], batch_rank, 0).size();
  for (int64_t i = 0; i < batch; ++i) {
    Matrices in;
    for (Tensor& input : inputs) in.emplace_back(MemberOf(input, batch_rank, i));
    const Matrices out = routine.compute(call.inst, std::move(in));
    for (size_t k = 0; k < std::min(out.size(), outputs.size()); ++k) {
      Eigen::Map<RowMajor> place = MemberOf(outputs[k], batch_rank, i);
      const Eigen::Index rows = std::min(place.rows(), out[k].rows());
      const Eigen::Index columns = std::min(place.cols(), out[k].cols());
      place.topLeftCorner(rows, columns) = out[k].topLeftCorner(rows, columns);
    }
  }
  std::vector<Value> results;
  for (size_t k = 0; k < outputs.size(); ++k)
    results.emplace_back(Convert(outputs[k], shapes[k]->type));
  return call.result.is_tuple() ? Value::Tuple(std::move(results)) : results[0];
}

}  // namespace hlotool
