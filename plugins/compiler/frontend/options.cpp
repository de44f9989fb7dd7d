#include "frontend/options.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/Host.h>

#include <initializer_list>
#include <tenon/sdk/host.hpp>

#include "common/places.hpp"
#include "ptx/architecture.hpp"

namespace tenon::compiler {
namespace {

using Options = std::vector<std::string>;

void add(Options& options, std::initializer_list<std::string> more) { options.insert(options.end(), more); }

/// Two of the standard options only permit something, which Tenon does not make use of.
void add_opencl_flag(Options& options, const std::string& flag) {
  if (flag == "-g") {
    add(options, {"-debug-info-kind=limited"});
  } else if (flag != "-cl-denorms-are-zero" && flag != "-cl-strict-aliasing") {
    add(options, {flag});
  }
}

void add_opencl_options(Options& options, const sdk::Source& source, const sdk::Target& target) {
  add(options, {"-triple", "nvptx64-nvidia-nvcl", "-x", "cl", "-cl-std=CL1.2", "-finclude-default-header",
                "-fdeclare-opencl-builtins", "-fgnu-keywords", "-D__OPENCL_VERSION__=120", "-cl-ext=-all"});
  for (const std::string& extension : sdk::compiler_extensions()) add(options, {"-cl-ext=+" + extension});
  if (target.kind == TENON_TARGET_PTX) {
    add(options, {"-target-cpu", ptx::known_architecture(target.architecture)});
  } else {
    add(options, {"-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__"});
  }
  if (source.has(TENON_COMPILE_FAST_MATH)) add(options, {"-cl-fast-relaxed-math"});
  for (const std::string& flag : source.extra_flags) add_opencl_flag(options, flag);
}

/// Takes NVRTC's spelling of a flag, so that one set of options serves both backends.
void add_cuda_flag(Options& options, const std::string& given) {
  const llvm::StringRef flag = llvm::StringRef(given).ltrim('-');
  const auto is_any = [&](std::initializer_list<const char*> starts) {
    return llvm::any_of(starts, [&](const char* start) { return flag.starts_with(start); });
  };
  if (flag.starts_with("std=")) {
    add(options, {"-" + flag.str()});
  } else if (is_any({"default-device", "device-as-default-execution-space"})) {
    add(options, {"-D__TENON_DEFAULT_DEVICE__"});
  } else if (flag.starts_with("fmad=")) {
    add(options, {flag == "fmad=false" ? "-ffp-contract=off" : "-ffp-contract=on"});
  } else if (!is_any({"arch=", "gpu-architecture=", "use_fast_math", "ftz=", "prec-div=", "prec-sqrt=", "restrict",
                      "maxrregcount=", "lineinfo", "generate-line-info", "ptxas-options=", "extra-device-vectorization",
                      "expt-"})) {
    add(options, {given});
  }
}

void add_cuda_options(Options& options, const sdk::Source& source) {
  // The host's triple fixes the layout of types, as the host compiler does for NVIDIA's.
  add(options, {"-triple", "nvptx64-nvidia-cuda", "-aux-triple", llvm::sys::getProcessTriple(), "-fcuda-is-device",
                "-target-cpu", "sm_80", "-x", "cuda", "-std=c++17", "-fno-builtin", "-fno-rtti", "-fno-strict-return",
                "-fno-finite-loops", "-fno-threadsafe-statics", "-Wno-c++11-narrowing", "-Wno-register", "-include",
                "tenon_cuda.h"});
  if (source.has(TENON_COMPILE_FAST_MATH)) add(options, {"-ffp-contract=fast", "-freciprocal-math", "-fapprox-func"});
  for (const std::string& flag : source.extra_flags) add_cuda_flag(options, flag);
}

}  // namespace

std::vector<std::string> clang_options(const sdk::Source& source, const sdk::Target& target) {
  Options options;
  // No pass runs in the front end. -O2 only makes it emit the bodies of plain `inline` functions.
  add(options, {"-O2", "-relaxed-aliasing", "-ffp-contract=on", "-ferror-limit", "20", "-nostdsysteminc",
                "-nobuiltininc", "-isystem", builtin_folder, "-I", header_folder, "-fdebug-compilation-dir=."});
  // Lines are always kept at first, since refusals and failures name them.
  add(options, {source.has(TENON_COMPILE_DEBUG) ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only",
                "-dwarf-version=4"});
  if (source.has(TENON_COMPILE_WARNINGS_AS_ERRORS)) add(options, {"-Werror"});
  for (const std::string& define : source.defines) add(options, {"-D", define});
  for (const std::string& path : source.include_paths) add(options, {"-I", path});
  source.language == TENON_LANGUAGE_CUDA ? add_cuda_options(options, source)
                                         : add_opencl_options(options, source, target);
  return options;
}

}  // namespace tenon::compiler
