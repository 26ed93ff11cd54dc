// Lets a second thread import a module while its tree is still being read.
#pragma once

#include <cstdint>

#include "base/shared_list.h"
#include "base/spare_core.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

inline constexpr std::string_view kEntryName = "main";

// The reader adds each op of the module once it is whole. `@main` is most of a model, so that comes
// last, and in parts: its head, each op of its body, and then the whole function.
class Feed {
 public:
  explicit Feed(const Tree& tree) : tree_(tree) {}

  // For the reader.
  void Add(const Op& op) {
    ops_.Add(&op);
    if (tree_.value_count() >= values_at_next_batch_) Publish();
  }
  // `function` has no region yet, and `body` no op.
  void AddHead(const Op& function, const Region& body);
  // What was imported must be dropped: the ops were not those of one module, or the head of `@main`
  // lacked attributes that came after its body.
  void Retract() { is_retracted_ = true; }
  void Close();

  // For the importer. Waits, and gives null after the last.
  const Op* Next();
  bool IsHead(const Op& op) const { return &op == &head_; }

  // For when both have ended.
  bool is_retracted() const { return is_retracted_; }

 private:
  void Publish();

  SharedList<const Op*> ops_;
  const Tree& tree_;
  size_t values_at_next_batch_ = 0;
  bool is_retracted_ = false;
  Op head_;
  Region empty_body_;
  SharedCount published_;
  uint32_t taken_ = 0;
  uint32_t available_ = 0;
};

}  // namespace hlotool::mlir
