#include "stablehlo/tree/feed.h"

#include "base/byte_scan.h"

namespace hlotool::mlir {

void Feed::AddHead(const Op& function, const Region& body) {
  // A second `@main` is reported as defined twice, so only the first is fed.
  if (head_.name != nullptr) return;
  empty_body_ = body;
  head_ = function;
  head_.regions = {&empty_body_, 1};
  head_.results = {static_cast<uint32_t>(tree_.value_count()), 0};
  ops_.Add(&head_);
  Publish();
}

void Feed::Close() {
  ops_.Add(nullptr);
  Publish();
}

void Feed::Publish() {
  // In smaller batches, the two cores would keep taking the same cache lines from each other.
  constexpr size_t kValuesPerBatch = 128;
  values_at_next_batch_ = tree_.value_count() + kValuesPerBatch;
  published_.Set(ops_.size());
}

const Op* Feed::Next() {
  // An op is slow to come from the other core, and so is what it points to.
  constexpr uint32_t kOpsAhead = 4;
  if (taken_ == available_) available_ = published_.WaitUntilAbove(taken_);
  if (taken_ + 2 * kOpsAhead < available_) {
    Prefetch(ops_[taken_ + 2 * kOpsAhead], 2 * sizeof(Op));
    Prefetch(ops_[taken_ + kOpsAhead]->location, sizeof(Location));
  }
  return ops_[taken_] != nullptr ? ops_[taken_++] : nullptr;
}

}  // namespace hlotool::mlir
