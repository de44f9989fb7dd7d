// Files that the build puts inside the worker, so that it needs no development package.
#pragma once

#include <span>
#include <string_view>

namespace tenon::compiler {

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;  ///< A NUL follows it.
};

std::span<const EmbeddedFile> embedded_headers();
std::span<const EmbeddedFile> embedded_libraries();
/// The precompiled headers of CUDA C++.
std::span<const EmbeddedFile> embedded_preludes();

}  // namespace tenon::compiler
