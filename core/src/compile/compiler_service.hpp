// Compiling through the cache and, on a miss, in a worker process.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>
#include <thread>
#include <vector>

#include "base/platform.hpp"
#include "compile/cache.hpp"

namespace tenon::detail {

class CompilerService {
 public:
  CompilerService(const Configuration& configuration, Cache& cache, const Log& log);

  sdk::Artifact compile(const sdk::Source& source, const sdk::Target& target, const Stop& stop);
  /// Empty where it is not installed.
  [[nodiscard]] std::string program() const;
  void wait_until_idle(const Stop& stop) const;
  void stop_idle_workers();

 private:
  using Worker = std::unique_ptr<platform::ChildProcess>;

  sdk::Artifact run(const std::string& request, const std::string& work, const Stop& stop);
  /// Waits for a free place, and gives an idle worker if there is one.
  Worker check_out(const std::string& work, const Stop& stop);
  void check_in(Worker worker);
  /// A worker leaves once it has been idle for long. Until somebody collects it, it is a zombie.
  void collect_idle_workers(const std::stop_token& token);

  Cache& cache_;
  const Log& log_;
  const fs::path program_;
  const std::string memory_limit_;
  std::atomic<int> compiling_ = 0;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::int64_t free_places_;
  std::vector<Worker> idle_;
  bool is_collecting_ = false;
  std::jthread collector_;
};

}  // namespace tenon::detail
