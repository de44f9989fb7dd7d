#pragma once

#include <filesystem>
#include <string>
#include <tenon/sdk/library.hpp>

namespace tenon::cuda {

/// Names a library's file exactly enough for a cache key.
inline std::string file_identity(const sdk::Library& library) {
  const std::filesystem::path file = std::filesystem::canonical(library.location());
  return file.string() + ' ' + std::to_string(file_size(file)) + ' ' +
         std::to_string(last_write_time(file).time_since_epoch().count());
}

}  // namespace tenon::cuda
