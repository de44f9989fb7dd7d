// tenon-soak: many threads do everything at once. Between rounds they rest, and what the process holds is measured.
#include <malloc.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <format>
#include <fstream>
#include <future>
#include <map>
#include <numeric>
#include <print>
#include <semaphore>
#include <thread>

#include "activities.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace tenon::soak {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned warming_rounds = 3;
constexpr unsigned rounds = 10;
constexpr std::chrono::seconds patience{120};

struct Options {
  unsigned seconds = 600;
  unsigned threads = 16;
  unsigned seed = 1;
  std::vector<std::string> devices;
};

/// At once, since other threads may be stuck. A debugger or a core file then shows where.
[[noreturn]] void give_up(const std::string& why) {
  std::println(stderr, "tenon-soak: {}", why);
  std::abort();
}

/// Small bounds, so that eviction and waiting for room happen all the time, and the pools are soon full.
EngineOptions tight_options() {
  std::vector<SettingOverride> settings{{"cache.max_size", "2MiB"}, {"queue.depth", "64"}};
  for (const std::string backend : {"cpu", "cuda", "opencl"})
    settings.push_back({"backends." + backend + ".pool_limit", "16MiB"});
  return test::isolated_options(settings);
}

struct Mapped {
  int count = 0;
  long resident_kib = 0;
};

/// By file name, and those without a file by their permissions.
std::map<std::string, Mapped> measure_mappings() {
  std::map<std::string, Mapped> kinds;
  std::ifstream maps("/proc/self/smaps");
  std::string name;
  for (std::string line; std::getline(maps, line);) {
    const std::size_t space = line.find(' ');
    if (line.starts_with("Rss:")) kinds[name].resident_kib += std::stol(line.substr(space));
    if (line.at(space - 1) == ':') continue;
    name = line.contains('/') ? line.substr(line.rfind('/') + 1) : "anonymous " + line.substr(space + 1, 3);
    ++kinds[name].count;
  }
  return kinds;
}

void print_changed_mappings(std::map<std::string, Mapped> earlier, std::map<std::string, Mapped> later) {
  for (const auto& [name, mapped] : later) earlier.try_emplace(name);
  for (const auto& [name, mapped] : earlier) {
    const Mapped gained{later[name].count - mapped.count, later[name].resident_kib - mapped.resident_kib};
    if (gained.count != 0 || std::abs(gained.resident_kib) >= 1024)
      std::println("{:>+42} {:>+9} {}", gained.resident_kib, gained.count, name);
  }
}

class Soak {
 public:
  explicit Soak(const Options& options)
      : options_(options),
        world_(tight_options(), options.devices),
        done_(activities().size() * world_.contexts.size()),
        doing_(options.threads) {}

  void run() {
    std::println("{:>6} {:>11} {:>9} {:>13} {:>9} {:>8} {:>12}", "round", "activities", "heap KiB", "resident KiB",
                 "mappings", "threads", "descriptors");
    test::Footprint baseline{};
    std::map<std::string, Mapped> mappings;
    for (unsigned round = 1; round <= rounds; ++round) {
      const auto end = Clock::now() + std::chrono::milliseconds(1000ULL * options_.seconds / rounds);
      auto rested = std::async(std::launch::async, &Soak::run_round, this, round, end);
      if (rested.wait_until(end + patience) == std::future_status::timeout) give_up("it hangs" + whereabouts());
      rested.get();
      const test::Footprint now = test::footprint();
      std::println("{:>6} {:>11} {:>9} {:>13} {:>9} {:>8} {:>12}", round,
                   std::accumulate(done_.begin(), done_.end(), 0ULL), now.heap_bytes >> 10, now.resident_bytes >> 10,
                   now.mappings, now.threads, now.descriptors);
      const auto earlier = std::exchange(mappings, measure_mappings());
      if (round > warming_rounds) print_changed_mappings(earlier, mappings);
      std::fflush(stdout);
      check_growth(baseline, now, round <= warming_rounds);
    }
    print_counts();
  }

 private:
  void run_round(unsigned round, Clock::time_point end) {
    {
      std::vector<std::jthread> threads(options_.threads);
      for (unsigned index = 0; index < threads.size(); ++index)
        threads[index] = std::jthread(&Soak::work, this, index, round, end);
    }
    world_.engine.synchronize();
    world_.engine.wait_for_compiles();
    world_.check_tally();
    for (const Context& context : world_.contexts) {
      context.trim();
      // The tally alone is left.
      if (const std::uint64_t bytes = context.memory_usage().used_bytes; bytes > world_.tally.size() * 4)
        give_up(std::format("{} still has {} bytes in use", context.device().id(), bytes));
    }
  }

  void work(unsigned index, unsigned round, Clock::time_point end) {
    std::seed_seq seeds{options_.seed, index, round};
    std::mt19937 random(seeds);
    while (Clock::now() < end) {
      // The pairs of activity and device take turns at first, so that even a short run has them all.
      const std::size_t unseen = turns_++;
      const std::size_t pair = unseen < done_.size() ? unseen : random() % done_.size();
      const Activity& activity = activities()[pair % activities().size()];
      const Context& context = world_.contexts[pair / activities().size()];
      const bool is_limited = activity.builds && unseen >= done_.size();
      if (is_limited && !builders_.try_acquire()) continue;
      doing_[index] = activity.name;
      try {
        activity.run({world_, context, random});
      } catch (const std::exception& error) {
        give_up(std::format("{} on {}: {}", activity.name, context.device().id(), error.what()));
      }
      doing_[index] = nullptr;
      if (is_limited) builders_.release();
      ++done_[pair];
    }
  }

  [[nodiscard]] std::string whereabouts() const {
    std::string text;
    for (const char* name : doing_) text += name == nullptr ? "" : std::format("\n  a thread is in: {}", name);
    return text;
  }

  /// The allowances cover what is bounded but varies: idle compiler workers and queues, variants, drivers' caches.
  static void check_growth(test::Footprint& baseline, const test::Footprint& now, bool is_warming) {
    using test::Footprint;
    const std::tuple<const char*, std::size_t Footprint::*, std::size_t> measures[] = {
        {"the heap", &Footprint::heap_bytes, 8 << 20},
        {"resident memory", &Footprint::resident_bytes, 64 << 20},
        {"the number of mappings", &Footprint::mappings, 256},
        {"the number of threads", &Footprint::threads, 4},
        {"the number of file descriptors", &Footprint::descriptors, 8}};
    for (const auto& [name, measure, allowance] : measures) {
      if (is_warming) baseline.*measure = std::max(baseline.*measure, now.*measure);
      if (now.*measure > baseline.*measure + allowance)
        give_up(std::format("{} grew from {} to {}", name, baseline.*measure, now.*measure));
    }
  }

  void print_counts() const {
    std::print("\n{:26}", "");
    for (const Context& context : world_.contexts) std::print("{:>12}", context.device().id());
    for (std::size_t row = 0; row < activities().size(); ++row) {
      std::print("\n{:26}", activities()[row].name);
      for (std::size_t pair = row; pair < done_.size(); pair += activities().size())
        std::print("{:>12}", done_[pair].load());
    }
    std::println();
    if (std::ranges::any_of(done_, [](const auto& count) { return count == 0; })) give_up("the run was too short");
  }

  const Options options_;
  World world_;
  std::vector<std::atomic<std::uint64_t>> done_;
  std::vector<std::atomic<const char*>> doing_;
  std::atomic<std::size_t> turns_ = 0;
  /// Without a bound, nearly all threads would be waiting for a compiler at any time.
  std::counting_semaphore<> builders_{3};
};

}  // namespace
}  // namespace tenon::soak

int main(int count, char** words) try {
  using namespace tenon::soak;
  Options options;
  CLI::App app(
      "Fails on a wrong result, an unexpected error, a hang, or growth of memory, threads or file descriptors.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seconds", options.seconds, "How long to run");
  app.add_option("--threads", options.threads, "How many threads")->check(CLI::Range(1, 1024));
  app.add_option("--seed", options.seed, "For the threads' choices");
  app.add_option("--device", options.devices, "Only these selectors, instead of every device");
  CLI11_PARSE(app, count, words);
  // Left to itself, malloc keeps tens of MiB that are free at the top of each thread's arena, where no trim reaches.
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  Soak(options).run();
  std::puts("\nEvery result was right, nothing hung, and nothing grew.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tenon-soak: %s\n", error.what());
  return 1;
}
