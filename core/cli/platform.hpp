// All of the command that differs between operating systems.
#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace tenon::cli::platform {

bool is_terminal(std::FILE* stream);

/// Returns the only stream that still reaches standard output. What kernels and drivers print goes to standard error.
std::FILE* reserve_standard_output();

/// On failure, errno tells why.
bool flush_to_disk(const std::filesystem::path& file);

/// From now on a bad memory access writes `fault_message`, a literal, and exits with status 1. That, and the signals
/// that ask a program to end, first remove the files given to `remove_on_signal`.
void handle_fatal_signals(const char* fault_message);
void remove_on_signal(const std::filesystem::path& file);

struct ChildResult {
  std::string output;
  std::string failure;  ///< How it ended, such as "exited with status 3". Empty if it succeeded.
};

/// Runs this same program, and ends it once `limit` has passed. It shares standard error.
ChildResult run_self(std::vector<std::string> arguments, std::chrono::duration<double> limit);

}  // namespace tenon::cli::platform
