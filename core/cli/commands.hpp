// The commands. Each returns a report for standard output, and writes only messages, to standard error.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "reports.hpp"

namespace tenon::cli {

using Seconds = std::chrono::duration<double>;

struct Outcome {
  Report report;
  std::string failure;  ///< Why the command failed although it has a report.
};

Outcome list_devices();
Outcome list_plugins();
Outcome list_settings();
Outcome check_file(const std::string& file);
Outcome show_cache();
Outcome clear_cache();

/// Runs `tenon probe` for each plugin, and gives each `limit` to answer.
Outcome doctor(Seconds limit);
/// Loads one plugin, and runs a kernel in each source language on each of its devices.
Outcome probe(const std::string& plugin);

/// With no selector, every device. Each measurement repeats for about `length`.
Outcome bench(const std::vector<std::string>& selectors, Seconds length);

struct RunOptions {
  std::string file;
  CompileOptions compile;
  LaunchOptions launch;
  std::vector<Assignment> arguments;
  std::vector<std::string> print;
  std::vector<Assignment> save;
  std::optional<std::string> compare;
  double tolerance = 1e-4;
  std::uint64_t repeat = 0;
  std::optional<std::string> trace;
};

Outcome run(const RunOptions& options);

}  // namespace tenon::cli
