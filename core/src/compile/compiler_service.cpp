#include "compile/compiler_service.hpp"

#include <tenon/protocol/wire.hpp>

#include "base/handles.hpp"

namespace tenon::detail {
namespace {

constexpr std::uint64_t max_reply_bytes = std::uint64_t{1} << 31;
constexpr std::chrono::seconds collecting_period{1};

std::optional<protocol::Reply> exchange(const platform::ChildProcess& worker, const std::string& request,
                                        const std::string& work, const Stop& stop) {
  std::string bytes(sizeof(std::uint64_t), '\0');
  if (!worker.send(protocol::encode(request), stop) || !worker.receive(bytes, stop)) return std::nullopt;
  const auto size = protocol::decode<std::uint64_t>(bytes);
  try {
    if (size > max_reply_bytes) throw sdk::Error(TENON_INTERNAL, "it is larger than 2 GiB");
    bytes.resize(size);
    if (!worker.receive(bytes, stop)) return std::nullopt;
    return protocol::decode<protocol::Reply>(bytes);
  } catch (const sdk::Error& error) {
    raise(ErrorKind::internal, "{} failed: the compiler worker gave a damaged reply: {}", work, error.what());
  }
}

}  // namespace

CompilerService::CompilerService(const Configuration& configuration, Cache& cache, const Log& log)
    : cache_(cache),
      log_(log),
      program_(platform::library_directory() / "tenon/tenon-compiler"),
      memory_limit_(configuration.text("compile.memory_limit")),
      free_places_(configuration.number("compile.workers")) {}

std::string CompilerService::program() const {
  std::error_code absent;
  return fs::is_regular_file(program_, absent) ? to_text(program_) : "";
}

sdk::Artifact CompilerService::compile(const sdk::Source& source, const sdk::Target& target, const Stop& stop) {
  ++compiling_;
  const auto counted = on_release([this] { --compiling_; });
  std::error_code absent;
  const std::uint64_t size = fs::file_size(program_, absent);
  const std::int64_t modified = fs::last_write_time(program_, absent).time_since_epoch().count();
  if (absent) {
    raise(ErrorKind::unavailable, "the compiler worker {} is not installed; install tenon-compiler", to_text(program_));
  }
  const std::string processor = target.kind == TENON_TARGET_HOST ? platform::processor_fingerprint() : "";
  const std::string request = protocol::encode(protocol::Request{.source = source, .target = target});
  return cache_.get(protocol::encode(size, modified, processor, request), stop,
                    [&] { return run(request, "compiling " + source.name, stop); });
}

sdk::Artifact CompilerService::run(const std::string& request, const std::string& work, const Stop& stop) {
  Worker worker = check_out(work, stop);
  std::optional<protocol::Reply> reply;
  const auto give_back = on_release([&] { check_in(reply ? std::move(worker) : nullptr); });
  // An idle worker may have left by itself, which says nothing about this source.
  if (worker) reply = exchange(*worker, request, work, stop);
  if (!reply) {
    stop.check(work);
    log_.write(TENON_LOG_DEBUG, "starting " + to_text(program_));
    worker = std::make_unique<platform::ChildProcess>(program_, Strings{"--memory-limit", memory_limit_});
    reply = exchange(*worker, request, work, stop);
  }
  if (!reply) {
    stop.check(work);
    raise(ErrorKind::compilation, "{} failed: the compiler worker {}", work, worker->post_mortem());
  }
  if (reply->code != TENON_OK) raise({static_cast<ErrorKind>(reply->code), reply->message});
  return std::move(reply->artifact);
}

CompilerService::Worker CompilerService::check_out(const std::string& work, const Stop& stop) {
  std::unique_lock lock(mutex_);
  while (!returned_.wait_for(lock, stop_latency, [&] { return free_places_ > 0; })) stop.check(work);
  --free_places_;
  if (idle_.empty()) return nullptr;
  Worker worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void CompilerService::check_in(Worker worker) {
  const std::scoped_lock lock(mutex_);
  ++free_places_;
  if (worker) idle_.push_back(std::move(worker));
  returned_.notify_one();
  if (idle_.empty() || is_collecting_) return;
  try {
    collector_ = std::jthread([this](const std::stop_token& token) { collect_idle_workers(token); });
    is_collecting_ = true;
  } catch (const std::system_error& error) {
    log_.write(TENON_LOG_DEBUG, std::format("no thread can collect idle compiler workers: {}", error.what()));
  }
}

void CompilerService::collect_idle_workers(const std::stop_token& token) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!idle_.empty() && !token.stop_requested()) {
    stopped.wait_for(lock, token, collecting_period, [] { return false; });
    std::erase_if(idle_, [](const Worker& worker) { return worker->has_ended(); });
  }
  is_collecting_ = false;
}

void CompilerService::wait_until_idle(const Stop& stop) const {
  while (compiling_ != 0) {
    stop.check("the wait");
    std::this_thread::sleep_for(stop_latency);
  }
}

void CompilerService::stop_idle_workers() {
  std::jthread collector;  // Joined after the lock.
  const std::scoped_lock lock(mutex_);
  idle_.clear();
  collector = std::move(collector_);
}

}  // namespace tenon::detail
