#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <vector>

namespace hlotool {

// Nodes numbered from 0, each with the nodes that must come before it.
class Dependencies {
 public:
  explicit Dependencies(size_t node_count) {
    needs_.reserve(2 * node_count);
    ends_.reserve(node_count + 1);
    ends_.push_back(0);
  }

  void AddNode() { ends_.push_back(needs_.size()); }
  // To the last node.
  void AddNeed(uint32_t node) {
    needs_.push_back(node);
    ++ends_.back();
  }
  std::span<const uint32_t> NeedsOf(uint32_t node) const {
    return std::span(needs_).subspan(ends_[node], ends_[node + 1] - ends_[node]);
  }

  // The nodes of `preferred` in that order, except that what a node needs comes before it, listed
  // or not. Of each cycle, one node comes before something that it needs.
  std::vector<uint32_t> Order(std::span<const uint32_t> preferred) const {
    std::vector<uint32_t> order;
    order.reserve(preferred.size());
    absl::InlinedVector<bool, 32> seen(ends_.size() - 1);
    absl::InlinedVector<std::pair<uint32_t, std::span<const uint32_t>>, 8> path;
    const auto enter = [&](uint32_t node) {
      if (!seen[node]) path.emplace_back(node, NeedsOf(node));
      seen[node] = true;
    };
    for (const uint32_t start : preferred) {
      for (enter(start); !path.empty();) {
        auto& [node, needs] = path.back();
        if (needs.empty()) {
          order.push_back(node);
          path.pop_back();
        } else {
          const uint32_t next = needs.front();
          needs = needs.subspan(1);
          enter(next);
        }
      }
    }
    return order;
  }

 private:
  std::vector<uint32_t> needs_;
  std::vector<size_t> ends_;
};

}  // namespace hlotool
