// The exceptions that Tenon throws.
#pragma once

#include <stdexcept>
#include <string>
#include <tenon/api.hpp>

namespace tenon {

enum class ErrorKind {
  invalid_argument = 1,
  compilation,
  unavailable,
  unsupported,
  out_of_memory,
  cancelled,
  timed_out,
  device_lost,
  configuration,
  internal,
  kernel_fault
};

class TENON_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

template <ErrorKind Kind>
class TENON_API ErrorOf : public Error {
 public:
  explicit ErrorOf(const std::string& message) : Error(Kind, message) {}
};

/// Also thrown for the use of an empty handle, or of one whose context or engine is closed.
using InvalidArgument = ErrorOf<ErrorKind::invalid_argument>;
/// The message holds the compiler's diagnostics.
using CompilationError = ErrorOf<ErrorKind::compilation>;
using Unavailable = ErrorOf<ErrorKind::unavailable>;
using Unsupported = ErrorOf<ErrorKind::unsupported>;
using OutOfMemory = ErrorOf<ErrorKind::out_of_memory>;
using Cancelled = ErrorOf<ErrorKind::cancelled>;
using TimedOut = ErrorOf<ErrorKind::timed_out>;
using DeviceLost = ErrorOf<ErrorKind::device_lost>;
using ConfigurationError = ErrorOf<ErrorKind::configuration>;
using InternalError = ErrorOf<ErrorKind::internal>;
/// A kernel failed an assertion or a check. The device works on.
using KernelFault = ErrorOf<ErrorKind::kernel_fault>;

}  // namespace tenon
