// An engine's own logger, on standard error unless the application takes the messages.
#pragma once

#include <tenon/sdk/abi.h>

#include <memory>
#include <string>
#include <string_view>
#include <tenon/configuration.hpp>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace tenon::detail {

class Log {
 public:
  Log(const std::string& level, LogReceiver receiver);
  void write(tenon_log_level level, std::string_view message) const noexcept;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace tenon::detail
