#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Host.h>

#include "common/places.hpp"
#include "frontend/cuda.hpp"

namespace tenon::compiler {
namespace {

/// Clang's spelling of one of NVRTC's flags, so that one set of options serves both backends.
std::vector<std::string> translate_nvrtc_flag(const std::string& given) {
  const auto [name, value] = llvm::StringRef(given).ltrim('-').split('=');
  const auto is = [key = name](std::initializer_list<llvm::StringRef> names) { return llvm::is_contained(names, key); };
  if (is({"std"})) return {"-std=" + value.str()};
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
  const bool tunes_gpu_code =
      is({"use_fast_math", "ftz", "prec-div", "prec-sqrt", "restrict", "maxrregcount", "lineinfo", "generate-line-info",
          "G", "device-debug", "dopt", "ptxas-options", "Xptxas", "extra-device-vectorization", "device-int128",
          "diag-suppress", "expt-relaxed-constexpr", "expt-extended-lambda", "extended-lambda"});
  return tunes_gpu_code ? std::vector<std::string>() : std::vector{given};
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
  const bool is_precompiled = llvm::none_of(source.extra_flags, [](llvm::StringRef flag) {
    return flag.ltrim('-').starts_with("std") && !flag.ends_with("17");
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
                                   "-std=c++17",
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
