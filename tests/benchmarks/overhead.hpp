// What a launch costs through Tenon beside the bare driver. The two take turns in one process.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "measure.hpp"

namespace tenon::bench {

/// Microseconds per launch.
struct Overhead {
  std::string name;
  double tenon_us = 0;
  double driver_us = 0;
};

/// One way to launch a small kernel.
struct Launcher {
  std::function<void()> launch;
  std::function<void()> finish;
  /// Runs a turn, with whatever must be set up around it.
  std::function<void(const std::function<void()>&)> around = [](const std::function<void()>& turn) { turn(); };
};

inline constexpr int chain_length = 500;

/// `per_finish` launches precede each wait.
Overhead compare_launches(std::string name, const Launcher& tenon, const Launcher& driver, int per_finish,
                          double seconds);

std::vector<Overhead> opencl_overhead(const Engine& engine, DeviceType type, const Problem& problem, double seconds);
std::vector<Overhead> cuda_overhead(const Engine& engine, double seconds);

}  // namespace tenon::bench
