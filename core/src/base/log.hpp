// An engine's own logger, on standard error.
#pragma once

#include <tenon/sdk/abi.h>

#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;
}

namespace tenon::detail {

class Log {
 public:
  explicit Log(const std::string& level);
  void write(tenon_log_level level, std::string_view message) const noexcept;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace tenon::detail
