#include "nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <tenon/sdk/includes.hpp>
#include <tenon/sdk/library.hpp>
#include <vector>

#include "signatures.hpp"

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

const std::map<std::string, std::string>& standard_headers() {
  static const auto* const headers = new std::map<std::string, std::string>{
#include "standard_headers.inc"
  };
  return *headers;
}

/// Adds the standard headers of which the user has no version.
sdk::Source with_standard_headers(sdk::Source source) {
  for (const auto& header : standard_headers()) {
    const auto holds_it = [&](const std::string& folder) {
      std::error_code ignored;
      return fs::is_regular_file(sdk::to_path(folder) / header.first, ignored);
    };
    if (std::ranges::none_of(source.include_paths, holds_it)) source.headers.insert(header);
  }
  return source;
}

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

#define TENON_NVRTC_FUNCTION(member, symbol) decltype(&::symbol) member = &library_.get<decltype(::symbol)>(#symbol)

class Nvrtc::Library {
  sdk::Library library_;
  sdk::Library builtins_;

 public:
  explicit Library(sdk::Library library) : library_(std::move(library)) {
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
      if (include_folder.empty() && fs::exists(root / "include/cuda_fp16.h", ignored))
        include_folder = root / "include";
    }
    int count = 0;
    check(count_architectures(&count));
    architectures.resize(count);
    check(list_architectures(architectures.data()));
  }

  void check(nvrtcResult status) const {
    if (status == NVRTC_SUCCESS) return;
    throw sdk::Error(status == NVRTC_ERROR_OUT_OF_MEMORY ? TENON_OUT_OF_MEMORY : TENON_INTERNAL,
                     "NVRTC " + version() + " failed with " + error_text(status));
  }

  [[nodiscard]] std::string version() const { return std::to_string(major) + '.' + std::to_string(minor); }

  TENON_NVRTC_FUNCTION(get_version, nvrtcVersion);
  TENON_NVRTC_FUNCTION(error_text, nvrtcGetErrorString);
  TENON_NVRTC_FUNCTION(count_architectures, nvrtcGetNumSupportedArchs);
  TENON_NVRTC_FUNCTION(list_architectures, nvrtcGetSupportedArchs);
  TENON_NVRTC_FUNCTION(create, nvrtcCreateProgram);
  TENON_NVRTC_FUNCTION(destroy, nvrtcDestroyProgram);
  TENON_NVRTC_FUNCTION(add_expression, nvrtcAddNameExpression);
  TENON_NVRTC_FUNCTION(lowered_name, nvrtcGetLoweredName);
  TENON_NVRTC_FUNCTION(compile, nvrtcCompileProgram);
  TENON_NVRTC_FUNCTION(log_size, nvrtcGetProgramLogSize);
  TENON_NVRTC_FUNCTION(log, nvrtcGetProgramLog);
  TENON_NVRTC_FUNCTION(ptx_size, nvrtcGetPTXSize);
  TENON_NVRTC_FUNCTION(ptx, nvrtcGetPTX);
  TENON_NVRTC_FUNCTION(cubin_size, nvrtcGetCUBINSize);
  TENON_NVRTC_FUNCTION(cubin, nvrtcGetCUBIN);
  /// Null before CUDA 12.8.
  decltype(&nvrtcSetFlowCallback) set_flow_callback =
      library_.has("nvrtcSetFlowCallback") ? &library_.get<decltype(nvrtcSetFlowCallback)>("nvrtcSetFlowCallback")
                                           : nullptr;

  int major = 0;
  int minor = 0;
  std::string identity;
  fs::path include_folder;
  std::vector<int> architectures;
};

namespace {

/// One run of the compiler.
class Compilation {
 public:
  Compilation(const Nvrtc::Library& nvrtc, const sdk::Source& source, const std::vector<std::string>& options,
              std::weak_ptr<void> interest)
      : nvrtc_(nvrtc), interest_(std::move(interest)), program_(nullptr, {&nvrtc}) {
    std::vector<const char*> names;
    std::vector<const char*> contents;
    for (const auto& [name, content] : source.headers) {
      names.push_back(name.c_str());
      contents.push_back(content.c_str());
    }
    nvrtcProgram program = nullptr;
    nvrtc.check(nvrtc.create(&program, source.text.c_str(), source.name.c_str(), static_cast<int>(names.size()),
                             contents.data(), names.data()));
    program_.reset(program);
    for (const std::string& entry : source.entries) nvrtc.check(nvrtc.add_expression(program, entry.c_str()));
    if (nvrtc.set_flow_callback != nullptr) {
      const auto should_stop = [](void* user, void*) {
        return static_cast<std::weak_ptr<void>*>(user)->expired() ? 1 : 0;
      };
      nvrtc.check(nvrtc.set_flow_callback(program, should_stop, &interest_));
    }
    const sdk::StringsView view(options);
    const nvrtcResult status = nvrtc.compile(program, static_cast<int>(options.size()), view.get().items);
    if (status != NVRTC_SUCCESS && !log().empty()) throw sdk::Error(TENON_COMPILATION, log());
    nvrtc.check(status);
  }

  [[nodiscard]] std::string log() const { return text(nvrtc_.log_size, nvrtc_.log); }
  [[nodiscard]] std::string ptx() const { return text(nvrtc_.ptx_size, nvrtc_.ptx); }
  [[nodiscard]] std::string cubin() const { return output(nvrtc_.cubin_size, nvrtc_.cubin); }

  [[nodiscard]] std::string symbol_of(const std::string& expression) const {
    const char* symbol = nullptr;
    nvrtc_.check(nvrtc_.lowered_name(program_.get(), expression.c_str(), &symbol));
    return symbol;
  }

 private:
  struct Destroyer {
    void operator()(nvrtcProgram program) const noexcept { nvrtc->destroy(&program); }
    const Nvrtc::Library* nvrtc;
  };

  std::string output(decltype(&nvrtcGetPTXSize) get_size, decltype(&nvrtcGetPTX) get) const {
    std::size_t size = 0;
    nvrtc_.check(get_size(program_.get(), &size));
    std::string bytes(size, '\0');
    if (size != 0) nvrtc_.check(get(program_.get(), bytes.data()));
    return bytes;
  }

  std::string text(decltype(&nvrtcGetPTXSize) get_size, decltype(&nvrtcGetPTX) get) const {
    const std::string bytes = output(get_size, get);
    return bytes.substr(0, bytes.find('\0'));
  }

  const Nvrtc::Library& nvrtc_;
  std::weak_ptr<void> interest_;
  std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroyer> program_;
};

/// The options that decide what the source means.
std::vector<std::string> language_options(const Nvrtc::Library& nvrtc, const sdk::Source& source,
                                          const std::string& target) {
  std::vector<std::string> options{"--modify-stack-limit=false"};
  const auto names_target = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture");
  };
  if (std::ranges::none_of(source.extra_flags, names_target)) options.push_back("--gpu-architecture=" + target);
  for (const std::string& define : source.defines) options.push_back("-D" + define);
  for (const std::string& path : source.include_paths) options.push_back("-I" + path);
  if (!nvrtc.include_folder.empty()) {
    options.push_back("-I" + nvrtc.include_folder.string());
    options.push_back("-I" + (nvrtc.include_folder / "cccl").string());
  }
  if (source.has(TENON_COMPILE_FAST_MATH)) options.emplace_back("--use_fast_math");
  options.insert(options.end(), source.extra_flags.begin(), source.extra_flags.end());
  return options;
}

std::vector<std::string> with_code_options(std::vector<std::string> options, const sdk::Source& source) {
  if (source.has(TENON_COMPILE_DEBUG)) {
    options.emplace_back("--device-debug");
    if (source.optimization != 0) options.emplace_back("--dopt=on");
  } else {
    if (source.has(TENON_COMPILE_LINE_INFO)) options.emplace_back("--generate-line-info");
    if (source.optimization < 3) options.push_back("--ptxas-options=-O" + std::to_string(source.optimization));
  }
  if (source.max_registers != 0) options.push_back("--maxrregcount=" + std::to_string(source.max_registers));
  return options;
}

/// Gives each kernel that an expression names that expression as its name.
void name_expressions(std::vector<sdk::Signature>& kernels, const sdk::Source& source, const Compilation& compilation) {
  std::vector<sdk::Signature> named;
  for (const std::string& expression : source.entries) {
    const std::string symbol = compilation.symbol_of(expression);
    const auto found = std::ranges::find(kernels, symbol, &sdk::Signature::symbol);
    named.push_back(found == kernels.end() ? sdk::Signature{.symbol = symbol} : *found);
    named.back().name = expression;
  }
  std::erase_if(kernels, [&](const sdk::Signature& kernel) {
    return std::ranges::count(named, kernel.symbol, &sdk::Signature::symbol) != 0;
  });
  kernels.insert(kernels.end(), named.begin(), named.end());
}

}  // namespace

Nvrtc::Nvrtc(const std::string& path, int driver_version) {
  static std::mutex mutex;
  static auto* const loaded = new std::map<std::string, Library>;
  const int driver_major = driver_version / 1000;
  const std::scoped_lock lock(mutex);
  auto found = loaded->find(path);
  if (found == loaded->end()) found = loaded->try_emplace(path, load(path, driver_major)).first;
  library_ = &found->second;
  if (library_->major > driver_major) {
    throw sdk::Error(TENON_UNAVAILABLE,
                     "NVRTC " + library_->version() + " makes code that the driver for CUDA " +
                         std::to_string(driver_major) +
                         " cannot run; update the driver, or set backends.cuda.nvrtc to an older NVRTC");
  }
}

const std::string& Nvrtc::identity() const { return library_->identity; }

sdk::Artifact Nvrtc::compile(const sdk::Source& given, int architecture, const std::weak_ptr<void>& interest) const {
  try {
    return compile_once(given, architecture, interest);
  } catch (const sdk::Error& first) {
    if (first.code() != TENON_COMPILATION || std::string_view(first.what()).find("undefined") == std::string_view::npos)
      throw;
    // Source that was written for nvcc counts on the names that the host's headers bring.
    sdk::Source helped = given;
    helped.extra_flags.emplace_back("--pre-include=tenon_implied.h");
    try {
      return compile_once(helped, architecture, interest);
    } catch (const sdk::Error& second) {
      if (std::strlen(second.what()) < std::strlen(first.what())) throw;
    }
    throw;
  }
}

sdk::Artifact Nvrtc::compile_once(const sdk::Source& given, int architecture,
                                  const std::weak_ptr<void>& interest) const {
  const Library& nvrtc = *library_;
  const sdk::Source source = with_standard_headers(given);
  const auto newer = std::ranges::upper_bound(nvrtc.architectures, architecture);
  if (newer == nvrtc.architectures.begin()) {
    throw sdk::Error(TENON_UNSUPPORTED, "NVRTC " + nvrtc.version() + " no longer compiles for sm_" +
                                            std::to_string(architecture) +
                                            "; set backends.cuda.nvrtc to an older NVRTC");
  }
  const int known = *std::prev(newer);
  const std::string portable = "compute_" + std::to_string(known);

  // Only debug information has the parameters' names and types, so a second compilation runs beside the real one.
  auto described = std::async(std::launch::async, [&] {
    auto options = language_options(nvrtc, source, portable);
    options.emplace_back("--device-debug");
    return read_signatures(Compilation(nvrtc, source, options, interest).ptx());
  });
  const std::string target = known == architecture ? "sm_" + std::to_string(known) : portable;
  const Compilation compilation(nvrtc, source, with_code_options(language_options(nvrtc, source, target), source),
                                interest);
  sdk::Artifact artifact{.code = compilation.cubin(), .intermediate = compilation.ptx(), .log = compilation.log()};
  // NVRTC has no option that covers every warning.
  if (source.has(TENON_COMPILE_WARNINGS_AS_ERRORS) && artifact.log.find("warning") != std::string::npos) {
    throw sdk::Error(TENON_COMPILATION, artifact.log + "Warnings are treated as errors.");
  }
  if (artifact.code.empty()) artifact.code = artifact.intermediate;
  try {
    artifact.kernels = described.get();
  } catch (const sdk::Error& error) {
    artifact.log +=
        source.name + ": warning: arguments are checked by size alone, since there is no debug build: " + error.what();
  }
  name_expressions(artifact.kernels, source, compilation);
  return artifact;
}

}  // namespace tenon::cuda
