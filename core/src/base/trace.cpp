#include "base/trace.hpp"

#include <cerrno>
#include <nlohmann/json.hpp>

namespace tenon::detail {
namespace {

using Json = nlohmann::json;

std::string event_text(std::uint64_t track, Json event) {
  event["pid"] = platform::process_id();
  event["tid"] = track;
  return event.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string cannot_write(const fs::path& file) {
  const std::string cause = std::generic_category().message(errno);
  return "cannot write the trace file " + to_text(file) + ": " + cause;
}

double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

}  // namespace

Trace::Trace(const fs::path& file, Log log) : log_(std::move(log)), path_(file) {
  for (int attempt = 1; !lock_.emplace(path_).try_lock(); ++attempt) {
    path_ = fs::path(file).replace_extension(std::to_string(attempt) + to_text(file.extension()));
  }
  file_.open(path_, std::ios::binary);
  if (!file_) raise({ErrorKind::configuration, cannot_write(path_)});
  file_ << '[';
}

// NOLINTNEXTLINE(bugprone-exception-escape): the path was made from text, so it converts back.
Trace::~Trace() {
  if (const std::string problem = close(); !problem.empty()) log_.write(TENON_LOG_ERROR, problem);
}

std::uint64_t Trace::add_track(const std::string& name) {
  const std::uint64_t track = ++tracks_;
  append(event_text(track, {{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", name}}}}));
  return track;
}

void Trace::add_span(std::uint64_t track, const std::string& name, const char* category, Clock::time_point start,
                     Clock::duration length) {
  append(event_text(track, {{"ph", "X"},
                            {"name", name},
                            {"cat", category},
                            {"ts", microseconds(start - origin_)},
                            {"dur", microseconds(length)}}));
}

void Trace::add_host_span(const std::string& name, const char* category, Clock::time_point start) {
  thread_local Clock::time_point trace_of_track;
  thread_local std::uint64_t track = 0;
  if (std::exchange(trace_of_track, origin_) != origin_) track = add_track("host thread");
  add_span(track, name, category, start, Clock::now() - start);
}

void Trace::append(const std::string& event) {
  const std::scoped_lock lock(mutex_);
  file_ << std::exchange(separator_, ",\n") << event;
}

void Trace::flush() {
  const std::scoped_lock lock(mutex_);
  file_.flush();
}

std::string Trace::close() {
  const std::scoped_lock lock(mutex_);
  if (!file_.is_open()) return {};
  file_ << "\n]\n";
  errno = EIO;  // Stands for a write that failed earlier.
  file_.close();
  std::string problem = file_ ? "" : cannot_write(path_);
  lock_.reset();
  return problem;
}

}  // namespace tenon::detail
