#include "devices/runtime.hpp"

#include <algorithm>

#include "devices/context.hpp"

namespace tenon::detail {

std::shared_ptr<Runtime> Runtime::create(const EngineOptions& options) {
  // After fork() the threads that destruction would wait for do not exist.
  return {new Runtime(options), [](Runtime* runtime) {
            if (!runtime->forked()) delete runtime;
          }};
}

Runtime::Runtime(const EngineOptions& options)
    : services(std::make_shared<Services>(options)), compile_defaults(options.compile) {
  for (const std::string& remark : services->configuration.remarks) services->log.write(TENON_LOG_INFO, remark);
  for (const Manifest& manifest : services->configuration.manifests) {
    if (manifest.info.status == PluginStatus::failed) {
      services->log.write(TENON_LOG_WARN, "skipping a plugin: " + manifest.info.reason);
    }
    insert(std::make_unique<Backend>(*this, manifest));
  }
}

void Runtime::insert(std::unique_ptr<Backend> backend) {
  const auto order = [](const std::unique_ptr<Backend>& item) {
    return std::pair<int, std::string_view>(-item->manifest().info.rank, item->name());
  };
  const auto place = std::ranges::upper_bound(backends_, order(backend), {}, order);
  backends_.insert(place, std::move(backend));
}

std::vector<Backend*> Runtime::backends() const {
  check_open();
  const std::scoped_lock lock(mutex_);
  std::vector<Backend*> all(backends_.size());
  std::ranges::transform(backends_, all.begin(), &std::unique_ptr<Backend>::get);
  return all;
}

Backend* Runtime::find_backend(std::string_view name) const {
  Backend* found = nullptr;
  for (Backend* backend : backends()) {
    if (backend->name() == name && (found == nullptr || backend->manifest().usable())) found = backend;
  }
  return found;
}

void Runtime::add_backend(Manifest manifest, const tenon_plugin& tables) {
  check_open();
  const std::scoped_lock lock(mutex_);
  for (const auto& backend : backends_) {
    if (backend->name() == manifest.info.name) refuse("there is a backend named '{}' already", backend->name());
  }
  services->configuration.add_backend(manifest);
  insert(std::make_unique<Backend>(*this, std::move(manifest), &tables));
}

void Runtime::add_context(const std::shared_ptr<ContextState>& context) {
  const std::scoped_lock lock(mutex_);
  check_open();
  std::erase_if(contexts_, [](const auto& known) { return known.expired(); });
  contexts_.push_back(context);
}

std::vector<std::shared_ptr<ContextState>> Runtime::contexts() const {
  std::vector<std::shared_ptr<ContextState>> alive;
  const std::scoped_lock lock(mutex_);
  for (const auto& known : contexts_) {
    if (auto context = known.lock()) alive.push_back(std::move(context));
  }
  return alive;
}

std::shared_ptr<Trace> Runtime::trace() {
  const std::string file = services->configuration.text("trace.file");
  const std::scoped_lock lock(mutex_);
  if (!trace_ && !file.empty()) trace_ = std::make_shared<Trace>(to_path(file), services->log);
  return trace_;
}

void Runtime::start() {
  check_open();
  const std::scoped_lock lock(mutex_);
  if (started_) return;
  process_ = {};
  started_ = true;
}

void Runtime::check_open() const {
  if (started_) process_.check();
  if (closed_) refuse("the engine is closed");
}

void Runtime::settle(const Stop& stop) noexcept {
  for (const auto& context : contexts()) {
    for (const auto& lane : context->keeper->lanes()) {
      if (lane->busy()) static_cast<void>(lane->try_drain(stop));
    }
  }
  const std::scoped_lock lock(mutex_);
  if (trace_) trace_->flush();
}

void Runtime::close() {
  if (forked()) return;
  const std::scoped_lock one_at_a_time(closing_);
  if (closed_) return;
  const std::vector<Backend*> all = backends();
  closed_ = true;
  for (const auto& context : contexts()) context->close();
  for (Backend* backend : all) backend->close();
  services->compiler.stop_idle_workers();
  const std::scoped_lock lock(mutex_);
  if (const std::string problem = trace_ ? trace_->close() : ""; !problem.empty())
    raise({ErrorKind::configuration, problem});
}

}  // namespace tenon::detail
