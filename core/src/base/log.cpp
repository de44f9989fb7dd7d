#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>

namespace tenon::detail {

static_assert(TENON_LOG_DEBUG == SPDLOG_LEVEL_DEBUG && TENON_LOG_ERROR == SPDLOG_LEVEL_ERROR);

Log::Log(const std::string& level)
    : logger_(std::make_shared<spdlog::logger>("tenon", std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern("%n: %l: %v");
  logger_->set_level(spdlog::level::from_str(level));
}

void Log::write(tenon_log_level level, std::string_view message) const noexcept {
  const auto severity = static_cast<spdlog::level::level_enum>(std::min<tenon_log_level>(level, TENON_LOG_ERROR));
  logger_->log(severity, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace tenon::detail
