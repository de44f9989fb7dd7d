#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Host.h>

#include "common/places.hpp"
#include "frontend/cuda.hpp"

namespace tenon::compiler {
namespace {

constexpr const char* default_standard = "-std=c++17";

/// NVRTC's flags that change only how GPU code is made or reported on.
constexpr llvm::StringLiteral ignored_flags =
    "brief-diag brief-diagnostics builtin-initializer-list builtin-move-forward dc device-c device-debug "
    "device-int128 device-stack-protector device-w diag-error diag-suppress diag-warn display-error-number dopt dw "
    "err-no ewp expt-extended-lambda expt-relaxed-constexpr extended-lambda extensible-whole-program "
    "extra-device-vectorization frandom-seed ftz G generate-line-info instantiate-templates-in-pch jtd "
    "jump-table-density lineinfo maxrregcount minimal modify-stack-limit no-cache no-display-error-number no-err-no "
    "no-source-include Ofast-compile Ofc opt-info optimization-info pch pch-dir pch-messages pch-verbose prec-div "
    "prec-sqrt ptxas-options rdc relocatable-device-code restrict split-compile use_fast_math Xptxas";

/// Clang's spelling of one of NVRTC's flags, so that one set of options serves both backends.
std::vector<std::string> translate_nvrtc_flag(const std::string& given) {
  // It may be the value of the flag before it.
  if (!given.starts_with('-')) return {given};
  const auto [name, value] = llvm::StringRef(given).ltrim('-').split('=');
  const auto is = [key = name](std::initializer_list<llvm::StringRef> names) { return llvm::is_contained(names, key); };
  // The built-in headers need C++17.
  if (is({"std"}))
    return {llvm::is_contained({"c++03", "c++11", "c++14"}, value) ? default_standard : "-std=" + value.str()};
  if (is({"default-device", "device-as-default-execution-space"})) return {"-D__TENON_DEFAULT_DEVICE__"};
  if (is({"fmad"})) return {value == "false" ? "-ffp-contract=off" : "-ffp-contract=on"};
  if (is({"define-macro"})) return {"-D", value.str()};
  if (is({"undefine-macro"})) return {"-U", value.str()};
  if (is({"include-path"})) return {"-I", value.str()};
  if (is({"pre-include", "include"}) && !value.empty()) return {"-include", value.str()};
  if (is({"disable-warnings"})) return {"-w"};
  if (is({"arch", "gpu-architecture"})) {
    const llvm::StringRef version = value.drop_until(llvm::isDigit).take_while(llvm::isDigit);
    return {"-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + version.str() + "0"};
  }
  return llvm::is_contained(llvm::split(ignored_flags, ' '), name) ? std::vector<std::string>() : std::vector{given};
}

/// The precompiled header that the source seems to need. A wrong guess costs only time.
const char* likely_prelude(const sdk::Source& source) {
  const auto mentions = [&](llvm::StringRef word) {
    const auto holds = [&](llvm::StringRef text) { return text.contains(word); };
    return holds(source.text) || llvm::any_of(llvm::make_second_range(source.headers), holds) ||
           llvm::any_of(source.defines, holds) || llvm::any_of(source.extra_flags, holds);
  };
  if (mentions("__CUDA_NO_")) return nullptr;
  if (mentions("cuda_bf16.h")) return "bf16";
  return mentions("cuda_fp16.h") ? "fp16" : nullptr;
}

}  // namespace

std::vector<std::vector<std::string>> cuda_preludes(const sdk::Source& source) {
  const bool is_precompiled = llvm::none_of(cuda_options(source), [](llvm::StringRef option) {
    return option.starts_with("-std=") && option != default_standard;
  });
  const auto prelude = [&](const std::string& name) {
    std::vector<std::string> options{"-include", "tenon_cuda.h", "-include", "tenon_cuda/settings.h"};
    if (is_precompiled) {
      options.insert(options.end(), {"-fno-validate-pch", "-include-pch", builtin_folder + ("/" + name) + ".pch"});
    }
    return options;
  };
  std::vector<std::vector<std::string>> preludes{prelude("tenon_cuda")};
  if (const char* name = likely_prelude(source); name != nullptr && is_precompiled) {
    preludes.insert(preludes.begin(), prelude(name));
  }
  preludes.push_back(preludes.front());
  preludes.back().insert(preludes.back().end(), {"-include", "tenon_implied.h"});
  return preludes;
}

std::vector<std::string> cuda_options(const sdk::Source& source) {
  // The host's triple fixes the layout of types, as the host compiler does for NVIDIA's.
  std::vector<std::string> options{"-triple",
                                   "nvptx64-nvidia-cuda",
                                   "-aux-triple",
                                   llvm::sys::getProcessTriple(),
                                   "-fcuda-is-device",
                                   "-fgpu-rdc",
                                   "-cuid=tenon",
                                   "-target-cpu",
                                   "sm_80",
                                   "-x",
                                   "cuda",
                                   default_standard,
                                   "-fno-builtin",
                                   "-fno-rtti",
                                   "-fno-sized-deallocation",
                                   "-fno-strict-return",
                                   "-fno-strict-float-cast-overflow",
                                   "-fno-finite-loops",
                                   "-fno-threadsafe-statics",
                                   "-no-enable-noundef-analysis",
                                   "-Wno-c++11-narrowing",
                                   "-Wno-register",
                                   "-Wno-duplicate-decl-specifier",
                                   "-isystem",
                                   std::string(builtin_folder) + "/standard"};
  if (source.has(TENON_COMPILE_FAST_MATH)) {
    options.insert(options.end(), {"-ffp-contract=fast", "-freciprocal-math", "-fapprox-func"});
  }
  for (const std::string& flag : source.extra_flags) llvm::append_range(options, translate_nvrtc_flag(flag));
  return options;
}

}  // namespace tenon::compiler
