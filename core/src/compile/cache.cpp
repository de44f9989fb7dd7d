// An entry is the file HASH.entry: a checksum, the hashes of the files that the build read, then the artifact.
// HASH.lock exists while it is being built, HASH.*.part while it is being written. `tally` estimates the total size
// from above, so that the folder is listed only when it may be full.
#include "compile/cache.hpp"

#include <xxhash.h>

#include <algorithm>
#include <random>
#include <tenon/protocol/wire.hpp>

#include "base/files.hpp"
#include "base/handles.hpp"
#include "base/platform.hpp"

namespace tenon::detail {
namespace {

constexpr std::size_t hash_length = 32;
constexpr std::size_t max_dependency_bytes = std::size_t{1} << 30;
constexpr const char* tally_name = "tenon-cache-tally";

/// Paths, each with its content's hash, or with nothing where there was no file.
using Dependencies = std::map<std::string, std::string>;

struct StoredFile {
  fs::file_time_type used;
  std::uint64_t bytes;
  fs::path path;
};

std::string hash(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:016x}{:016x}", value.high64, value.low64);
}

std::string current_hash(const fs::path& file) {
  std::error_code absent;
  const fs::file_status status = fs::status(file, absent);
  // A compiler that found a folder missing looked for nothing in it.
  if (fs::is_directory(status)) return "folder";
  return fs::is_regular_file(status) ? hash(read_file(file, max_dependency_bytes, ErrorKind::internal)) : "";
}

std::optional<sdk::Artifact> load(const fs::path& file) {
  const std::string content = platform::read_private_file(file);
  if (content.size() < hash_length) return std::nullopt;
  const std::string_view payload = std::string_view(content).substr(hash_length);
  if (!content.starts_with(hash(payload))) return std::nullopt;
  try {
    protocol::Reader reader(payload);
    if (reader.next<std::string>() != to_text(file.stem())) return std::nullopt;
    for (const auto& [path, expected] : reader.next<Dependencies>()) {
      if (current_hash(to_path(path)) != expected) return std::nullopt;
    }
    std::error_code read_only;
    fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
    return reader.next<sdk::Artifact>();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

/// The folder may hold other files too, and those are never counted or removed.
std::vector<StoredFile> stored_files(const fs::path& directory) {
  std::vector<StoredFile> files;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    const std::string name = to_text(entry->path().filename());
    if (name.find_first_not_of("0123456789abcdef") != hash_length || name[hash_length] != '.') continue;
    if (!name.ends_with(".entry") && !name.ends_with(".part") && !name.ends_with(".lock")) continue;
    std::error_code gone;
    StoredFile file{entry->last_write_time(gone), entry->file_size(gone), entry->path()};
    if (!gone) files.push_back(std::move(file));
  }
  return files;
}

bool acquire(const platform::FileLock& lock, const Stop& stop) {
  while (!lock.try_lock()) {
    if (stop.poll() != TENON_OK) return false;
    std::this_thread::sleep_for(stop_latency);
  }
  return true;
}

void remove_quietly(const fs::path& file) {
  std::error_code ignored;
  fs::remove(file, ignored);
}

}  // namespace

Cache::Cache(const Configuration& configuration, const Log& log)
    : log_(log),
      enabled_(configuration.flag("cache.enabled")),
      directory_(to_path(configuration.text("cache.directory"))),
      max_bytes_(static_cast<std::uint64_t>(configuration.number("cache.max_size"))),
      lock_timeout_(configuration.number("cache.lock_timeout")) {}

const std::string& Cache::problem() {
  std::call_once(prepared_, [&] {
    if (!enabled_) {
      problem_ = "cache.enabled is false";
    } else if (directory_.empty()) {
      problem_ = "there is no home directory; set cache.directory or TENON_CACHE_DIR";
    } else if (problem_ = platform::prepare_private_directory(directory_); !problem_.empty()) {
      log_.write(TENON_LOG_WARN, std::format("the cache {} is not used: {}", to_text(directory_), problem_));
    }
  });
  return problem_;
}

sdk::Artifact Cache::get(const std::string& key, const Stop& stop, const std::function<sdk::Artifact()>& produce) {
  if (!problem().empty()) {
    ++misses_;
    return produce();
  }
  const std::string name = hash(protocol::encode(protocol::version, key));
  const fs::path file = directory_ / (name + ".entry");
  std::optional<sdk::Artifact> artifact = load(file);
  if (!artifact) {
    const fs::path lock_file = directory_ / (name + ".lock");
    const platform::FileLock lock(lock_file);
    const bool locked = acquire(lock, stop.within(lock_timeout_));
    const auto cleanup = on_release([&] {
      if (locked) remove_quietly(lock_file);
    });
    stop.check("the build");
    artifact = load(file);
    if (!artifact) {
      ++misses_;
      log_.write(TENON_LOG_DEBUG, "cache miss: " + name);
      artifact = produce();
      if ((artifact->flags & TENON_ARTIFACT_UNCACHEABLE) == 0) store(file, *artifact);
      return std::move(*artifact);
    }
  }
  ++hits_;
  log_.write(TENON_LOG_DEBUG, "cache hit: " + name);
  return std::move(*artifact);
}

void Cache::store(const fs::path& file, const sdk::Artifact& artifact) const {
  Dependencies dependencies;
  for (const sdk::Dependency& read : artifact.dependencies)
    dependencies[read.path] = read.exists ? hash(read.content) : "";
  sdk::Artifact kept = artifact;
  kept.dependencies.clear();
  std::string content = protocol::encode(to_text(file.stem()), dependencies, kept);
  content.insert(0, hash(content));
  // Somebody may have deleted the folder since the engine started.
  if (content.size() > max_bytes_ || !platform::prepare_private_directory(directory_).empty()) return;
  make_room(content.size());

  const fs::path part = fs::path(file).replace_extension(std::format("{:x}.part", std::random_device()()));
  std::error_code error = std::make_error_code(std::errc::io_error);
  if (platform::write_private_file(part, content)) fs::rename(part, file, error);
  if (error) {
    remove_quietly(part);
    log_.write(TENON_LOG_INFO, "cannot write to the cache " + to_text(directory_));
  }
}

void Cache::make_room(std::uint64_t bytes) const {
  const fs::path tally = directory_ / tally_name;
  const platform::FileLock lock(tally);
  const bool locked = acquire(lock, Stop().within(std::chrono::milliseconds(20)));
  const auto counted = parse_integer(platform::read_private_file(tally));
  std::uint64_t total = static_cast<std::uint64_t>(counted.value_or(0)) + bytes;
  if (!locked || !counted || total > max_bytes_) {
    std::vector<StoredFile> files = stored_files(directory_);
    std::ranges::sort(files, {}, &StoredFile::used);
    total = bytes;
    for (const StoredFile& file : files) total += file.bytes;
    const std::uint64_t goal = total > max_bytes_ ? max_bytes_ / 10 * 9 : max_bytes_;
    for (auto oldest = files.begin(); oldest != files.end() && total > goal; ++oldest) {
      remove_quietly(oldest->path);
      total -= oldest->bytes;
    }
  }
  platform::write_private_file(tally, std::to_string(total));
}

CacheInfo Cache::info() {
  CacheInfo info{.directory = to_text(directory_),
                 .problem = problem(),
                 .max_bytes = max_bytes_,
                 .hits = hits_,
                 .misses = misses_};
  for (const StoredFile& file : stored_files(directory_)) {
    info.entries += file.path.extension() == ".entry" ? 1 : 0;
    info.bytes += file.bytes;
  }
  return info;
}

void Cache::clear() const {
  if (directory_.empty()) return;
  for (const StoredFile& file : stored_files(directory_)) {
    std::error_code error;
    fs::remove(file.path, error);
    if (error) raise(ErrorKind::configuration, "cannot remove {}: {}", to_text(file.path), error.message());
  }
  remove_quietly(directory_ / tally_name);
}

}  // namespace tenon::detail
