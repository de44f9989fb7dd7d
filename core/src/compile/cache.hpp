// Build results on disk, shared between processes. No trouble with the cache ever fails a build.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <tenon/engine.hpp>
#include <tenon/sdk/artifact.hpp>

#include "base/log.hpp"
#include "base/stop.hpp"
#include "config/configuration.hpp"

namespace tenon::detail {

class Cache {
 public:
  Cache(const Configuration& configuration, const Log& log);

  /// `key` holds all that the result depends on, except the files that the result itself lists.
  sdk::Artifact get(const std::string& key, const Stop& stop, const std::function<sdk::Artifact()>& produce);
  CacheInfo info();
  void clear() const;

 private:
  /// Why the cache is not in use, or nothing. The first call makes the folder.
  const std::string& problem();
  void store(const fs::path& file, const sdk::Artifact& artifact) const;
  void make_room(std::uint64_t bytes) const;

  const Log& log_;
  const bool enabled_;
  const fs::path directory_;
  const std::uint64_t max_bytes_;
  const std::chrono::seconds lock_timeout_;
  std::once_flag prepared_;
  std::string problem_;
  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;
};

}  // namespace tenon::detail
