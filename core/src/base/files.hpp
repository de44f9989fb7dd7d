// Reading the files that users give.
#pragma once

#include <string>
#include <tenon/error.hpp>
#include <vector>

#include "base/text.hpp"

namespace tenon::detail {

/// Throws `kind` for a file that cannot be read or is larger than `limit`.
std::string read_file(const fs::path& path, std::size_t limit, ErrorKind kind);
/// The files NAME.yaml and NAME.yml in a folder, sorted. A folder that cannot be listed has none.
std::vector<fs::path> yaml_files(const fs::path& directory);

}  // namespace tenon::detail
