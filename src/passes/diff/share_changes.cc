#include "passes/diff/share_changes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace hlotool {
namespace {

using Lines = std::vector<const Share*>;
using LinePairs = std::vector<std::array<const Share*, 2>>;  // Null where a side has none.

// Mostly the share of op names that the two have in common. Lines with none may still be one line,
// rewritten, so they get a little.
double Likeness(const Share& a, const Share& b) {
  const auto common = static_cast<double>(std::ranges::count_if(
      a.op_name_hashes, [&](size_t hash) { return b.op_name_hashes.contains(hash); }));
  const double all =
      static_cast<double>(a.op_name_hashes.size() + b.op_name_hashes.size()) - common;
  return common / std::max(all, 1.0) + (a.work.flops == b.work.flops ? 0.02 : 0) +
         (a.line == b.line ? 0.02 : 0.01);
}

// An edit moves the lines of a file but keeps their order, so they are aligned as a text diff does.
void Align(const Lines& a, const Lines& b, LinePairs& pairs) {
  std::vector<std::vector<double>> best(a.size() + 1, std::vector<double>(b.size() + 1));
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;)
      best[i][j] =
          std::max({best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + Likeness(*a[i], *b[j])});
  }
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool skips_a = j == b.size() || (i < a.size() && best[i][j] == best[i + 1][j]);
    const bool skips_b = !skips_a && (i == a.size() || best[i][j] == best[i][j + 1]);
    pairs.push_back({skips_b ? nullptr : a[i++], skips_a ? nullptr : b[j++]});
  }
}

LinePairs Paired(const std::vector<Share>& before, const std::vector<Share>& after, Breakdown by) {
  constexpr size_t kMostAligned = 1 << 20;
  // By file, without its folder, since two checkouts differ there; or else by the whole name.
  std::map<std::string_view, std::array<Lines, 2>> groups;
  for (const size_t side : {0, 1}) {
    for (const Share& share : side == 0 ? before : after) {
      std::string_view key = share.name;
      if (by == Breakdown::kSource) key = key.substr(0, key.rfind(':')).substr(key.rfind('/') + 1);
      groups[key][side].push_back(&share);
    }
  }
  LinePairs pairs;
  for (auto& [key, sides] : groups) {
    for (Lines& lines : sides) {
      std::ranges::sort(lines, {}, [](const Share* one) {
        return std::pair(std::string_view(one->name).substr(0, one->name.rfind(':')), one->line);
      });
    }
    if (sides[0].size() * sides[1].size() <= kMostAligned) {
      Align(sides[0], sides[1], pairs);
      continue;
    }
    std::map<std::string_view, std::array<const Share*, 2>> by_name;
    for (const size_t side : {0, 1}) {
      for (const Share* share : sides[side]) by_name[share->name][side] = share;
    }
    for (const auto& [name, pair] : by_name) pairs.push_back(pair);
  }
  return pairs;
}

std::array<double, 4> AmountsOf(const Share& share) {
  return {share.work.flops, share.work.bytes, share.bytes_at_peak, share.collective_bytes};
}

}  // namespace

std::vector<ShareChange> ShareChanges(const std::vector<Share>& before,
                                      const std::vector<Share>& after, Breakdown by) {
  const Share none;
  std::array<double, 4> totals = {1, 1, 1, 1};
  std::vector<ShareChange> changes;
  for (const auto& [old_one, new_one] : Paired(before, after, by)) {
    const Share& a = old_one != nullptr ? *old_one : none;
    const Share& b = new_one != nullptr ? *new_one : none;
    const std::array<double, 4> x = AmountsOf(a);
    const std::array<double, 4> y = AmountsOf(b);
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += x[i] + y[i];
    if (x != y)
      changes.push_back({a.name, b.name, y[0] - x[0], y[1] - x[1], y[2] - x[2], y[3] - x[3]});
  }
  // Where the peak falls can shift with any edit, so that counts for less.
  std::ranges::stable_sort(changes, std::greater(), [&](const ShareChange& one) {
    return std::abs(one.flops) / totals[0] + std::abs(one.bytes) / totals[1] +
           std::abs(one.bytes_at_peak) / totals[2] / 2 + std::abs(one.collective_bytes) / totals[3];
  });
  return changes;
}

}  // namespace hlotool
