#include "tensor/strided_copy.h"

#include <algorithm>
#include <random>
#include <vector>

#include "base/checked.h"
#include "harness/catch.h"
#include "tensor/tensor.h"

namespace hlotool {
namespace {

TEST_CASE("a strided copy agrees with copying element by element", "[tensor]") {
  std::mt19937 random(5);
  for (int round = 0; round < 300; ++round) {
    const int64_t width = 1 + random() % 16;
    Dims stored(random() % 5);
    for (int64_t& size : stored) size = 1 + random() % (stored.size() > 2 ? 5 : 70);
    std::vector<std::byte> from(CheckedProduct(stored).value_or(0) * width);
    std::ranges::generate(from, [&] { return static_cast<std::byte>(random()); });

    // The source is transposed, and some of its dimensions are repeated or reversed.
    Dims order = Iota(stored.size());
    std::ranges::shuffle(order, random);
    const Dims dims = Select(stored, order);
    Dims strides = Select(RowMajorStrides(stored), order);
    int64_t first = 0;
    for (size_t i = 0; i < dims.size(); ++i) {
      strides[i] *= std::min(1, static_cast<int>(random() % 5) - 1);
      if (strides[i] < 0) first -= strides[i] * (dims[i] - 1);
    }

    const Dims to_strides = RowMajorStrides(dims);
    std::vector<std::byte> expected;
    for (int64_t element = 0; expected.size() < from.size(); ++element) {
      int64_t at = first;
      for (size_t i = 0; i < dims.size(); ++i) at += element / to_strides[i] % dims[i] * strides[i];
      expected.insert(expected.end(), from.begin() + at * width, from.begin() + (at + 1) * width);
    }
    std::vector<std::byte> to(from.size());
    StridedCopy(dims, width, strides, to_strides)(from.data() + first * width, to.data());
    CHECK((to == expected));
  }
}

TEST_CASE("a transpose covers whole squares and their edges, in either direction", "[tensor]") {
  const int64_t width = GENERATE(1, 2, 4, 8);
  const int64_t rows = GENERATE(7, 64, 131);
  const int64_t columns = GENERATE(5, 128, 70);
  std::mt19937 random(5);
  std::vector<std::byte> by_row(rows * columns * width);
  std::ranges::generate(by_row, [&] { return static_cast<std::byte>(random()); });
  std::vector<std::byte> by_column;
  for (int64_t i = 0; i < rows * columns; ++i) {
    const auto element = by_row.begin() + (i % rows * columns + i / rows) * width;
    by_column.insert(by_column.end(), element, element + width);
  }

  const Dims dims = {rows, columns};
  std::vector<std::byte> to(by_row.size());
  StridedCopy(dims, width, Dims{columns, 1}, Dims{1, rows})(by_row.data(), to.data());
  CHECK((to == by_column));
  StridedCopy(dims, width, Dims{1, rows}, Dims{columns, 1})(by_column.data(), to.data());
  CHECK((to == by_row));
}

}  // namespace
}  // namespace hlotool
