#include "frontend/options.hpp"

#include <initializer_list>
#include <tenon/sdk/host.hpp>

#include "frontend/files.hpp"
#include "ptx/architecture.hpp"

namespace tenon::compiler {

std::vector<std::string> clang_options(const sdk::Source& source, const sdk::Target& target) {
  std::vector<std::string> options;
  const auto add = [&](std::initializer_list<std::string> more) { options.insert(options.end(), more); };

  // No pass runs in the front end. -O2 only makes it emit the bodies of plain `inline` functions.
  add({"-triple", "nvptx64-nvidia-nvcl", "-O2", "-relaxed-aliasing", "-ferror-limit", "20", "-nostdsysteminc",
       "-nobuiltininc", "-isystem", builtin_folder, "-I", header_folder, "-fdebug-compilation-dir=."});
  add({"-x", "cl", "-cl-std=CL1.2", "-finclude-default-header", "-fdeclare-opencl-builtins", "-ffp-contract=on",
       "-D__OPENCL_VERSION__=120", "-cl-ext=-all"});
  for (const std::string& extension : sdk::compiler_extensions()) add({"-cl-ext=+" + extension});
  if (target.kind == TENON_TARGET_PTX) {
    add({"-target-cpu", ptx::known_architecture(target.architecture)});
  } else {
    add({"-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__"});
  }

  // Lines are always kept at first, since refusals name them.
  add({source.has(TENON_COMPILE_DEBUG) ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only",
       "-dwarf-version=4"});
  if (source.has(TENON_COMPILE_FAST_MATH)) add({"-cl-fast-relaxed-math"});
  if (source.has(TENON_COMPILE_WARNINGS_AS_ERRORS)) add({"-Werror"});
  for (const std::string& define : source.defines) add({"-D", define});
  for (const std::string& path : source.include_paths) add({"-I", path});
  options.insert(options.end(), source.extra_flags.begin(), source.extra_flags.end());
  return options;
}

}  // namespace tenon::compiler
