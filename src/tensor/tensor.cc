#include "tensor/tensor.h"

#include <algorithm>
#include <utility>

#include "base/checked.h"
#include "base/failure.h"
#include "base/heap.h"
#include "ir/shape.h"

namespace hlotool {
namespace {

thread_local int64_t byte_limit = INT64_MAX;
thread_local int64_t bytes_in_use = 0;

}  // namespace

MemoryLimit::MemoryLimit(int64_t bytes) : previous_(std::exchange(byte_limit, bytes)) {}

MemoryLimit::~MemoryLimit() { byte_limit = previous_; }

Tensor Tensor::Uninitialized(ElementType type, Dims dims) {
  const std::optional<int64_t> count = CheckedProduct(dims);
  const int64_t bytes = count ? CheckedMultiply(*count, ByteWidth(type)).value_or(-1) : -1;
  if (bytes < 0 || bytes > byte_limit - bytes_in_use) {
    throw Failure(
        "{} does not fit the memory limit of {} bytes, of which {} are in use; --max-memory "
        "changes it",
        Shape::Array(type, dims), byte_limit, bytes_in_use);
  }
  Tensor tensor;
  tensor.type_ = type;
  tensor.dims_ = std::move(dims);
  tensor.size_ = count.value_or(0);
  auto* const memory = new std::byte[bytes];
  PreferHugePages(memory, bytes);
  bytes_in_use += bytes;
  tensor.data_ = {memory, [bytes](const std::byte* freed) {
                    bytes_in_use -= bytes;
                    delete[] freed;
                  }};
  return tensor;
}

Tensor Tensor::Zeros(ElementType type, Dims dims) {
  Tensor tensor = Uninitialized(type, std::move(dims));
  std::fill_n(tensor.mutable_data(), tensor.byte_size(), std::byte{0});
  return tensor;
}

void Tensor::Unshare() {
  if (!is_shared()) return;
  Tensor copy = Uninitialized(type_, dims_);
  std::copy_n(data(), byte_size(), copy.mutable_data());
  *this = std::move(copy);
}

Tensor Tensor::Reinterpreted(ElementType type, Dims dims) const {
  Tensor view = *this;
  view.type_ = type;
  view.size_ = CheckedProduct(dims).value_or(0);
  view.dims_ = std::move(dims);
  return view;
}

Dims RowMajorStrides(std::span<const int64_t> dims) {
  // An empty array's other sizes may multiply past 64 bits, and its strides are never used.
  Dims strides(dims.size(), 1);
  if (Contains(dims, 0)) return strides;
  for (size_t i = dims.size(); i-- > 1;) strides[i - 1] = strides[i] * dims[i];
  return strides;
}

}  // namespace hlotool
