// What the threads of the soak do. Each activity checks its own result, and throws if it is wrong.
#pragma once

#include <atomic>
#include <random>
#include <span>
#include <tenon/tenon.hpp>
#include <vector>

namespace tenon::soak {

/// What all threads share.
struct World {
  World(const EngineOptions& settings, const std::vector<std::string>& selectors);

  /// Call it while no thread is active.
  void check_tally() const;

  const EngineOptions options;
  const Engine engine;
  std::vector<Context> contexts;  ///< The engine's own, one for each device.
  Kernel step;
  UnifiedBuffer<std::uint32_t> tally;  ///< Every thread adds to it, on every device.
  std::atomic<std::uint32_t> tallied = 0;
};

/// One thread's turn, on one device.
struct Turn {
  World& world;
  const Context& context;
  std::mt19937& random;

  [[nodiscard]] std::uint32_t below(std::size_t bound) const { return random() % bound; }
  [[nodiscard]] bool one_in(std::size_t cases) const { return below(cases) == 0; }
};

struct Activity {
  const char* name;
  void (*run)(const Turn&);
  bool builds;  ///< It takes far longer than the others.
};

std::span<const Activity> activities();

}  // namespace tenon::soak
