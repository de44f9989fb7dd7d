// Loads a driver's library at run time. Of the SDK's headers only this one needs Boost.
#pragma once

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <tenon/sdk/error.hpp>

namespace tenon::sdk {

using Library = boost::dll::shared_library;

/// A bare name is looked up on the loader's path. On failure the result is empty, and `reason` is the loader's own.
inline Library try_load(const std::filesystem::path& path, std::string& reason) {
  namespace mode = boost::dll::load_mode;
  try {
    return Library(path, mode::rtld_now | mode::rtld_local | mode::search_system_folders);
  } catch (const std::system_error& error) {
    constexpr std::string_view marker = "system message: ";
    const std::string text = error.what();
    const auto start = text.find(marker);
    reason = start == std::string::npos ? error.code().message()
                                        : text.substr(0, text.rfind("): ")).substr(start + marker.size());
    return {};
  }
}

/// Throws TENON_UNAVAILABLE with the remedy. The library is never unloaded, since a driver's threads outlive handles.
inline const Library& load_driver(const char* name, const char* remedy) {
  std::string reason;
  Library library = try_load(name, reason);
  if (library) return *new Library(std::move(library));
  const bool absent = reason.starts_with(std::string(name) + ": cannot open");
  throw Error(TENON_UNAVAILABLE,
              name + (absent ? " was not found" : " does not load (" + reason + ")") + "; " + remedy);
}

}  // namespace tenon::sdk
