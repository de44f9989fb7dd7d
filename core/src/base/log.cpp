#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>

namespace tenon::detail {

static_assert(TENON_LOG_DEBUG == SPDLOG_LEVEL_DEBUG && TENON_LOG_ERROR == SPDLOG_LEVEL_ERROR);

namespace {

class ReceiverSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit ReceiverSink(LogReceiver receiver) : receiver_(std::move(receiver)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    receiver_(static_cast<LogLevel>(entry.level), {entry.payload.data(), entry.payload.size()});
  }
  void flush_() override {}

  LogReceiver receiver_;
};

spdlog::sink_ptr sink_for(LogReceiver receiver) {
  if (receiver) return std::make_shared<ReceiverSink>(std::move(receiver));
  return std::make_shared<spdlog::sinks::stderr_sink_mt>();
}

}  // namespace

Log::Log(const std::string& level, LogReceiver receiver)
    : logger_(std::make_shared<spdlog::logger>("tenon", sink_for(std::move(receiver)))) {
  logger_->set_pattern("%n: %l: %v");
  logger_->set_level(spdlog::level::from_str(level));
}

void Log::write(tenon_log_level level, std::string_view message) const noexcept {
  const auto severity = static_cast<spdlog::level::level_enum>(std::min<tenon_log_level>(level, TENON_LOG_ERROR));
  logger_->log(severity, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace tenon::detail
