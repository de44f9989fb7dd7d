// A backend that passes every call on to a real plugin, counts the calls, and fails a chosen one.
#pragma once

#include <tenon/sdk/abi.h>

#include <map>
#include <string>
#include <tenon/tenon.hpp>

namespace tenon::test {

inline constexpr const char* injected_message = "an injected failure";

struct Fault {
  std::string function;
  int occurrence = 0;  ///< From 1.
  tenon_code code = TENON_INTERNAL;
};

/// One may exist at a time.
class Injector {
 public:
  Injector(const PluginInfo& plugin, const Fault& fault);

  /// Under the name "injector".
  void add_to(const Engine& engine) const;
  /// Returns whether the fault has happened. It will not happen later.
  static bool disarm();
  /// Each function that can fail and that the device offers, with how often it was called.
  [[nodiscard]] static std::map<std::string, int> calls();
  /// Each function that frees something, with how many calls of it are owed, unless none is.
  [[nodiscard]] static std::map<std::string, int> leaks();

 private:
  std::string manifest_;
};

}  // namespace tenon::test
