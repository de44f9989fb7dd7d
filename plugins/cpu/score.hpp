#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

namespace tenon::cpu {

/// The times of two forms of a kernel, on different groups of the same launches.
class Score {
 public:
  enum Side : std::uint8_t { leader, challenger };

  void add(Side side, std::uint64_t groups, std::chrono::nanoseconds time) {
    ++totals_[side].runs;
    totals_[side].groups += static_cast<double>(groups);
    totals_[side].time += time;
  }

  /// Nothing while it is too early to tell. A small gain may be chance, so the leader stays.
  [[nodiscard]] std::optional<Side> winner() const {
    using namespace std::chrono_literals;
    if (!has(8, 4ms)) return std::nullopt;
    const double ratio =
        (totals_[challenger].time / totals_[challenger].groups) / (totals_[leader].time / totals_[leader].groups);
    const bool is_clear = ratio > 1.5 || ratio < 1 / 1.5;
    if (!is_clear && !has(32, 30ms)) return std::nullopt;
    return ratio < 0.95 ? challenger : leader;
  }

 private:
  struct Total {
    std::uint64_t runs = 0;
    double groups = 0;
    std::chrono::duration<double> time{};
  };

  [[nodiscard]] bool has(std::uint64_t runs_each, std::chrono::nanoseconds time) const {
    return std::min(totals_[leader].runs, totals_[challenger].runs) >= runs_each &&
           totals_[leader].time + totals_[challenger].time >= time;
  }

  std::array<Total, 2> totals_;
};

}  // namespace tenon::cpu
