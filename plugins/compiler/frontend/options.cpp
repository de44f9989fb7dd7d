#include "frontend/options.hpp"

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
  if (source.language != TENON_LANGUAGE_CUDA) add_opencl_options(options, source, target);
  return options;
}

}  // namespace tenon::compiler
