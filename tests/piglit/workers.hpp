// Runs test files in child processes, so that a crash, a hang or a lost device costs only one file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "run.hpp"

namespace tenon::piglit {

/// One result for each file. It throws if the device cannot be opened.
std::vector<Result> run_in_workers(const std::vector<std::filesystem::path>& files, const std::string& device,
                                   unsigned workers);

}  // namespace tenon::piglit
