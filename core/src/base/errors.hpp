// Throwing the public exceptions, from our own checks and from a plugin's error objects.
#pragma once

#include <tenon/sdk/abi.h>

#include <exception>
#include <format>
#include <string>
#include <tenon/error.hpp>

namespace tenon::detail {

struct Failure {
  ErrorKind kind;
  std::string message;
};

[[noreturn]] void raise(const Failure& failure);

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void raise(ErrorKind kind, std::format_string<const Values&...> format,
                                                  const Values&... values) {
  raise({kind, std::vformat(format.get(), std::make_format_args(values...))});
}

template <class... Values>
[[noreturn]] void refuse(std::format_string<const Values&...> format, const Values&... values) {
  raise<Values...>(ErrorKind::invalid_argument, format, values...);
}

/// Releases the error.
Failure take(tenon_error* error);

inline void check(tenon_error* error) {
  if (error != nullptr) raise(take(error));
}

/// For an extension's function: false where it answers that the core must do without it.
bool supported(tenon_error* error);

/// Calls `action` on every item, also after one has thrown, then throws the first error.
template <class Items, class Action>
void for_all(const Items& items, const Action& action) {
  std::exception_ptr first;
  for (const auto& item : items) {
    try {
      action(item);
    } catch (const Error&) {
      if (!first) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
}

}  // namespace tenon::detail
