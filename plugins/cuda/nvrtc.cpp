#include "nvrtc.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <future>
#include <map>
#include <tenon/sdk/includes.hpp>
#include <vector>

#include "nvrtc_library.hpp"
#include "signatures.hpp"

namespace tenon::cuda {
namespace {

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
      return std::filesystem::is_regular_file(sdk::to_path(folder) / header.first, ignored);
    };
    if (std::ranges::none_of(source.include_paths, holds_it)) source.headers.insert(header);
  }
  return source;
}

/// One run of the compiler.
class Compilation {
 public:
  Compilation(const NvrtcLibrary& nvrtc, const sdk::Source& source, const std::vector<std::string>& options,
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
    const NvrtcLibrary* nvrtc;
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

  const NvrtcLibrary& nvrtc_;
  std::weak_ptr<void> interest_;
  std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroyer> program_;
};

/// The options that decide what the source means.
std::vector<std::string> language_options(const NvrtcLibrary& nvrtc, const sdk::Source& source,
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
    return std::ranges::contains(named, kernel.symbol, &sdk::Signature::symbol);
  });
  kernels.insert(kernels.end(), named.begin(), named.end());
}

}  // namespace

Nvrtc::Nvrtc(const std::string& path, int driver_version) : library_(&NvrtcLibrary::find(path, driver_version)) {}

std::string Nvrtc::identity() const {
  std::string text = library_->identity;
  for (const auto& [name, content] : standard_headers())
    text += ' ' + std::to_string(std::hash<std::string>()(name + content));
  return text;
}

sdk::Artifact Nvrtc::compile(const sdk::Source& given, int architecture, const std::weak_ptr<void>& interest) const {
  try {
    return compile_once(given, architecture, interest);
  } catch (const sdk::Error& first) {
    if (first.code() != TENON_COMPILATION || !std::string_view(first.what()).contains("undefined")) throw;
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
  const NvrtcLibrary& nvrtc = *library_;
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
  if (source.has(TENON_COMPILE_WARNINGS_AS_ERRORS) && artifact.log.contains("warning")) {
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
