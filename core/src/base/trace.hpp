// Writes spans of time in the Chrome trace format, which Perfetto opens.
#pragma once

#include <cstdint>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>

#include "base/log.hpp"
#include "base/platform.hpp"

namespace tenon::detail {

class Trace {
 public:
  /// Where another engine is writing `file`, this one writes NAME.1.json, and so on.
  Trace(const fs::path& file, Log log);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  std::uint64_t add_track(const std::string& name);
  void add_span(std::uint64_t track, const std::string& name, const char* category, Clock::time_point start,
                Clock::duration length);
  /// On the calling thread's own track, from `start` until now.
  void add_host_span(const std::string& name, const char* category, Clock::time_point start);
  void flush();
  /// Returns why the file is incomplete, or nothing.
  [[nodiscard]] std::string close();

 private:
  void append(const std::string& event);

  const Log log_;
  fs::path path_;
  const Clock::time_point origin_ = Clock::now();
  std::mutex mutex_;
  std::optional<platform::FileLock> lock_;
  std::ofstream file_;
  const char* separator_ = "\n";
  std::atomic<std::uint64_t> tracks_ = 0;
};

}  // namespace tenon::detail
