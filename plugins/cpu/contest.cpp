#include "contest.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "groups.hpp"

namespace tenon::cpu {
namespace {

using namespace std::chrono_literals;

/// The likeliest forms come first, so the price of a compile doubles from one to the next, up to this many times its
/// own time. Contests then take at most a quarter of the kernel's time.
constexpr int most_runs_per_compile = 10;
constexpr std::chrono::nanoseconds least_compile_time = 10ms;

/// It stands still while the thread is not running.
std::chrono::nanoseconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

Contest::Contest(sdk::Host host, std::string name, Build build, std::optional<std::uint32_t> only_form, tenon_stop stop)
    : host_(host), name_(std::move(name)), build_(std::move(build)), background_(host, name_ + " keeps its form") {
  const auto start = std::chrono::steady_clock::now();
  leader_ = &forms_.emplace_back(build_(only_form.value_or(0), stop));
  background_.offer(std::chrono::steady_clock::now() - start);
  if (only_form || leader().abi().forms <= 1) background_.close();
}

std::uint32_t Contest::bundle_with(const sdk::HostKernel* challenger) const {
  return std::max(leader().abi().bundle, challenger != nullptr ? challenger->abi().bundle : 1);
}

void Contest::run(const tenon_launch& launch, std::uint64_t first, std::uint64_t end) {
  if (!background_.is_open()) {
    run_groups(leader(), launch, first, end);
  } else if (const sdk::HostKernel* challenger = challenger_.load(std::memory_order_acquire)) {
    compare(*challenger, launch, first, end);
  } else {
    const auto start = std::chrono::steady_clock::now();
    run_groups(leader(), launch, first, end);
    background_.spend(std::chrono::steady_clock::now() - start,
                      [this] { return std::bind_front(&Contest::enter_next_form, this); });
  }
}

void Contest::compare(const sdk::HostKernel& challenger, const tenon_launch& launch, std::uint64_t first,
                      std::uint64_t end) {
  // Taking strict turns could fall into step with a pattern in the launches.
  constexpr std::uint32_t golden_ratio = 0x9e3779b9;
  const bool challenger_starts = turns_.fetch_add(golden_ratio, std::memory_order_relaxed) >> 31 != 0;
  const std::uint64_t half_batch = sdk::round_up<std::uint64_t>((end - first + 1) / 2, bundle_with(&challenger));
  const std::array bounds{first, std::min(first + half_batch, end), end};
  for (const int half : {0, 1}) {
    if (bounds[half] == bounds[half + 1]) continue;
    const Score::Side side = challenger_starts == (half == 0) ? Score::challenger : Score::leader;
    const auto start = thread_time();
    run_groups(side == Score::challenger ? challenger : leader(), launch, bounds[half], bounds[half + 1]);
    const auto time = thread_time() - start;

    const std::scoped_lock lock(mutex_);
    if (challenger_ != &challenger) continue;
    score_.add(side, bounds[half + 1] - bounds[half], time);
    const auto winner = score_.winner();
    if (!winner) continue;
    if (winner == Score::challenger) {
      leader_ = &challenger;
      host_.log(TENON_LOG_DEBUG, name_ + " is quicker in form " + std::to_string(forms_.size() - 1));
    }
    challenger_ = nullptr;
    if (forms_.size() >= challenger.abi().forms) background_.close();
    const int runs = std::min(1 << std::min<std::size_t>(forms_.size() - 1, 4), most_runs_per_compile);
    background_.offer(runs * std::max(compile_time_, least_compile_time));
  }
}

void Contest::enter_next_form(tenon_stop stop) {
  const auto start = std::chrono::steady_clock::now();
  // Only this function adds forms, and never twice at once.
  sdk::HostKernel code = build_(forms_.size(), stop);
  const std::scoped_lock lock(mutex_);
  compile_time_ = std::chrono::steady_clock::now() - start;
  score_ = {};
  challenger_ = &forms_.emplace_back(std::move(code));
}

}  // namespace tenon::cpu
