// A kernel file whose first line is "// run:" and the arguments that `tenon run` takes for it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <tenon/kernel.hpp>
#include <vector>

namespace tenon::workloads {

struct Workload {
  std::string name;
  std::filesystem::path file;
  /// It is measured, but no optimization is made or judged by it.
  bool held_out = false;
  Source source;
  Range global;
  Range local;
  /// NAME=VALUE.
  std::vector<std::string> assignments;
};

Workload load_workload(const std::filesystem::path& file);
/// Every file with that extension in and under a folder, by name, those held out last.
std::vector<Workload> load_workloads(const std::filesystem::path& folder, const std::string& extension);

/// An argument on the host.
struct Value {
  std::string name;
  ParameterKind kind = ParameterKind::value;
  ElementType type;
  std::vector<std::byte> bytes;
  std::size_t local_bytes = 0;
};

/// By parameter.
using Values = std::vector<Value>;

/// The same data that `tenon run` makes.
Values make_inputs(const Workload& workload, const Signature& signature);

}  // namespace tenon::workloads
