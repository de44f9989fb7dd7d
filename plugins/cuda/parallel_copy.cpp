#include "parallel_copy.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <system_error>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/waiting.hpp>
#include <thread>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tenon::cuda {
namespace {

constexpr std::size_t least_piece = std::size_t{32} << 10;
constexpr std::size_t worth_sharing = std::size_t{256} << 10;
/// A shorter copy is done before a thread would wake.
constexpr std::size_t worth_waking = std::size_t{1} << 20;
/// The next part of a long copy, or the next copy of a loop, comes sooner than this.
constexpr std::uint64_t spin_ns = 500'000;
constexpr unsigned max_copiers = 8;

void copy_alone(std::byte* to, const std::byte* from, std::size_t bytes, [[maybe_unused]] bool past_caches) {
  std::size_t done = 0;
#ifdef __SSE2__
  // Processors prefetch within a page, so several pages at once keep more reads in flight.
  constexpr std::size_t page = 4096;
  constexpr std::size_t line = 64;
  constexpr std::size_t run = 4 * page;
  if (past_caches) done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; past_caches && done + run <= bytes; done += run) {
    for (std::size_t column = done; column < done + page; column += line) {
      for (std::size_t start = column; start < column + run; start += page) {
#pragma GCC unroll 4
        for (std::size_t at = 0; at < line; at += sizeof(__m128i)) {
          _mm_stream_si128(reinterpret_cast<__m128i*>(to + start + at),
                           _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + start + at)));
        }
      }
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

class Copiers {
 public:
  Copiers() {
    const unsigned count = std::min(max_copiers, std::thread::hardware_concurrency() * 3 / 4);
    try {
      for (unsigned index = 1; index < count; ++index) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // Fewer threads copy the same bytes.
    }
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes, bool past_caches) {
    const auto now = std::chrono::steady_clock::now();
    const bool follows_another = now - last_start_.exchange(now) < std::chrono::nanoseconds(spin_ns);
    if (bytes < worth_waking && !follows_another) return copy_alone(to, from, bytes, past_caches);
    const std::scoped_lock lock(mutex_);
    job_ = {to, from, bytes, sdk::round_up(sdk::divide_up(bytes, 64), least_piece), past_caches};
    unfinished_ = static_cast<int>(sdk::divide_up(bytes, job_.piece_bytes));
    unclaimed_ = unfinished_.load();
    unclaimed_.notify_all();
    work();
    while (unfinished_ != 0) std::this_thread::yield();
  }

 private:
  struct Job {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes;
    std::size_t piece_bytes;
    bool past_caches;
  };

  void work() {
    for (int left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      const std::size_t start = static_cast<std::size_t>(left - 1) * job_.piece_bytes;
      const std::size_t bytes = std::min(job_.piece_bytes, job_.bytes - start);
      copy_alone(job_.to + start, job_.from + start, bytes, job_.past_caches);
      --unfinished_;
      left = unclaimed_;
    }
  }

  [[noreturn]] void serve() {
    for (;; work()) {
      if (!sdk::poll_until(spin_ns, spin_ns, [&] { return unclaimed_ > 0; })) unclaimed_.wait(0);
    }
  }

  std::atomic<std::chrono::steady_clock::time_point> last_start_;
  std::mutex mutex_;
  Job job_{};  ///< It stays while a piece is unfinished.
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
};

}  // namespace

void parallel_copy(void* to, const void* from, std::size_t bytes, bool past_caches) noexcept {
  if (bytes < worth_sharing)
    return copy_alone(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes, past_caches);
  // Its threads outlive every engine, as the driver's own do.
  alignas(Copiers) static std::byte place[sizeof(Copiers)];
  static Copiers& copiers = *new (place) Copiers;
  copiers.copy(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes, past_caches);
}

}  // namespace tenon::cuda
