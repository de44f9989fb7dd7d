// What the tests share: scratch folders, isolated engines, and a fixture that runs a test on each backend.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <tenon/tenon.hpp>
#include <vector>

#include "conformance/temporary_directory.hpp"

namespace tenon::test {

inline constexpr bool is_sanitized = TENON_TEST_SANITIZED;

/// The root of the build tree, found from the running program.
std::filesystem::path build_path(const std::string& relative = {});
/// A file that tenon_add_test_data copied.
std::filesystem::path data_path(const std::string& relative);
std::string read_file(const std::filesystem::path& path);

using conformance::TemporaryDirectory;

/// Sets or unsets an environment variable until it is destroyed.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

/// Reads no configuration of the user or the system. Its cache is empty when the process starts. The cpu backend
/// compiles for the processor in TENON_TEST_PROCESSOR, if that is set.
EngineOptions isolated_options(std::vector<SettingOverride> settings = {});

/// OpenCL C whose macros expand for ever, in little memory.
std::string endless_source();

/// Passes if `action` throws an Error of that kind whose message holds every one of `parts`.
testing::AssertionResult throws(ErrorKind kind, const std::vector<std::string>& parts,
                                const std::function<void()>& action);

/// The parameter is "cpu", "opencl" (PoCL on the CPU), "cuda" or "opencl_gpu" (the GPU driver's OpenCL).
/// A missing CPU device fails the test. A missing GPU skips it, unless TENON_TEST_REQUIRE_GPU is 1.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  [[nodiscard]] Kernel compile(const Source& source, const CompileOptions& options = {}) const {
    return context.compile(source, options);
  }

  Engine engine{isolated_options()};
  Device device;
  std::string selector;  ///< The device's id.
  Context context;       ///< The engine's own on that device.
  Queue queue;           ///< The context's default queue.
};

inline std::string backend_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace tenon::test

/// Declares a suite whose TEST_P cases run on each backend, or on those listed.
#define TENON_BACKEND_SUITE(Suite) TENON_BACKEND_SUITE_ON(Suite, "cpu", "opencl", "cuda", "opencl_gpu")
#define TENON_BACKEND_SUITE_ON(Suite, ...)                                                      \
  struct Suite : ::tenon::test::BackendTest {};                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(std::vector<std::string>{__VA_ARGS__}), \
                           ::tenon::test::backend_name)
