// The groups of benchmarks. Each adds its tables to the report.
#pragma once

#include <regex>
#include <string>
#include <tenon/engine.hpp>
#include <vector>

#include "measure.hpp"
#include "report.hpp"

namespace tenon::bench {

/// Launches before each wait, where a row times a chain of them.
inline constexpr int chain_length = 500;

struct Session {
  /// Whether the filter takes the row. It also shows progress.
  [[nodiscard]] bool begins(const std::string& row) const;
  /// Puts each workload's row in one of three tables: for the tiny kernel, for tuning, or held out.
  void add_by_kind(const Table& empty, const std::string& extension,
                   const std::function<std::vector<double>(const workloads::Workload&)>& measure);

  Engine engine;
  std::regex filter;
  double seconds = 0;
  /// The prefixes of OpenCL runtimes for the CPU.
  std::vector<std::string> peers;
  Report report;
};

void time_cpu_kernels(Session& session);
/// The other end of time_cpu_kernels, which starts this program with `--child FILE`.
void run_cpu_child(const std::string& file);
void time_cpu_scaling(Session& session);
void time_checked_mode(Session& session);
void time_interfaces(Session& session);
void time_cancellation(Session& session);
void time_scale(Session& session);
void time_opencl_driver(Session& session);

void time_opencl_c_on_cuda(Session& session);
void time_cuda_cpp_on_cuda(Session& session);
void time_cuda_driver(Session& session);

}  // namespace tenon::bench
