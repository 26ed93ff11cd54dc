// What the decompositions of ops with indices share.
#pragma once

#include <optional>

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {

// Indices of any integer type as s32, moved into [0, last].
Value Clamped(Value indices, int64_t last);

// A gather or a scatter, seen as taking or updating rows of a batch of tables.
class RowView {
 public:
  // None if the rows are too many for s32.
  static std::optional<RowView> Of(const Op& op);

  // [batch, rows, columns], from the shape of the operand and back.
  Value Table(Value operand) const { return Grouped(operand, table_groups_); }
  Value Operand(Value table) const;
  // [batch, count, columns], from the shape of a scatter's updates, and to that of a gather's
  // result.
  Value Taken(Value updates) const;
  Value Result(Value taken) const;

  // s32[batch, count]. A scatter's window that does not fit has the row -1.
  Value rows() const { return *rows_; }
  // The same as s32[batch * count], for the tables laid end to end.
  Value FlatRows() const;
  // pred[batch, count, rows]: whether that is the row.
  Value Hits() const;

  int64_t batch = 0;
  int64_t height = 0;
  int64_t count = 0;
  int64_t columns = 0;

 private:
  Dims operand_dims_;
  Dims value_dims_;
  std::vector<Dims> table_groups_;
  Dims value_order_;
  bool may_miss_ = false;
  std::optional<Value> rows_;
};

}  // namespace hlotool::formula
