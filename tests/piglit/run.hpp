// Runs one test file on a device.
#pragma once

#include <filesystem>
#include <string>
#include <tenon/context.hpp>

namespace tenon::piglit {

/// `wrong`: the device differs from the test only where the specification does too.
enum class Verdict { passed, failed, wrong, skipped };

struct Result {
  Verdict verdict = Verdict::failed;
  std::string reason;
};

/// A file passes if it builds and all its launches give the expected values. It throws only DeviceLost.
Result run_file(const Context& context, const std::filesystem::path& path);

}  // namespace tenon::piglit
