#include "nvrtc_library.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

namespace tenon::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int oldest_major = 12;

#ifdef _WIN32
constexpr const char* library_folder = "bin";
std::string library_name(int major) { return "nvrtc64_" + std::to_string(major) + "0_0.dll"; }
std::string builtins_name(int major, int minor) {
  return "nvrtc-builtins64_" + std::to_string(major) + std::to_string(minor) + ".dll";
}
#else
constexpr const char* library_folder = "lib64";
std::string library_name(int major) { return "libnvrtc.so." + std::to_string(major); }
std::string builtins_name(int major, int minor) {
  return "libnvrtc-builtins.so." + std::to_string(major) + '.' + std::to_string(minor);
}
#endif

std::vector<fs::path> list_candidates(int driver_major) {
  std::vector<fs::path> paths;
  for (int major = driver_major; major >= oldest_major; --major) {
    paths.emplace_back(library_name(major));
    for (const char* root :
         std::initializer_list<const char*>{std::getenv("CUDA_PATH"), std::getenv("CUDA_HOME"), "/usr/local/cuda"}) {
      if (root != nullptr && fs::path(root).is_absolute())
        paths.push_back(fs::path(root) / library_folder / library_name(major));
    }
  }
  return paths;
}

sdk::Library load(const std::string& path, int driver_major) {
  std::string first_failure;
  for (const fs::path& candidate : path.empty() ? list_candidates(driver_major) : std::vector<fs::path>{path}) {
    std::string reason;
    if (sdk::Library library = sdk::try_load(candidate, reason)) return library;
    if (first_failure.empty()) first_failure = reason;
  }
  throw sdk::Error(TENON_UNAVAILABLE,
                   "CUDA C++ needs NVRTC for CUDA " + std::to_string(driver_major) +
                       " or an older major version, as the driver does; install it, or set backends.cuda.nvrtc (" +
                       first_failure + ")");
}

}  // namespace

const NvrtcLibrary& NvrtcLibrary::find(const std::string& path, int driver_version) {
  static std::mutex mutex;
  static auto* const loaded = new std::map<std::string, NvrtcLibrary>;
  const int driver_major = driver_version / 1000;
  const std::scoped_lock lock(mutex);
  auto found = loaded->find(path);
  if (found == loaded->end()) found = loaded->try_emplace(path, load(path, driver_major)).first;
  const NvrtcLibrary& library = found->second;
  if (library.major > driver_major) {
    throw sdk::Error(TENON_UNAVAILABLE,
                     "NVRTC " + library.version() + " makes code that the driver for CUDA " +
                         std::to_string(driver_major) +
                         " cannot run; update the driver, or set backends.cuda.nvrtc to an older NVRTC");
  }
  return library;
}

NvrtcLibrary::NvrtcLibrary(sdk::Library library) : library_(std::move(library)) {
  check(get_version(&major, &minor));
  const fs::path file = fs::canonical(library_.location());
  identity = file.string() + ' ' + std::to_string(fs::file_size(file)) + ' ' +
             std::to_string(fs::last_write_time(file).time_since_epoch().count());
  for (const auto& [name, content] : standard_headers())
    identity += ' ' + std::to_string(std::hash<std::string>()(name + content));
  // NVRTC loads its built-ins by bare name, which works off the loader's path only if they are loaded already.
  std::string on_the_path_instead;
  builtins_ = sdk::try_load(file.parent_path() / builtins_name(major, minor), on_the_path_instead);
  std::error_code ignored;
  for (const fs::path& root : {file.parent_path().parent_path(), fs::path("/usr/local/cuda")}) {
    if (include_folder.empty() && fs::exists(root / "include/cuda_fp16.h", ignored)) include_folder = root / "include";
  }
  int count = 0;
  check(count_architectures(&count));
  architectures.resize(count);
  check(list_architectures(architectures.data()));
}

void NvrtcLibrary::check(nvrtcResult status) const {
  if (status == NVRTC_SUCCESS) return;
  throw sdk::Error(status == NVRTC_ERROR_OUT_OF_MEMORY ? TENON_OUT_OF_MEMORY : TENON_INTERNAL,
                   "NVRTC " + version() + " failed with " + error_text(status));
}

}  // namespace tenon::cuda
