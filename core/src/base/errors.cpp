#include "base/errors.hpp"

#include <tenon/sdk/error.hpp>

namespace tenon::detail {

static_assert(static_cast<tenon_code>(ErrorKind::invalid_argument) == TENON_INVALID_ARGUMENT &&
              static_cast<tenon_code>(ErrorKind::kernel_fault) == TENON_KERNEL_FAULT);

void raise(const Failure& failure) {
  switch (failure.kind) {
    case ErrorKind::invalid_argument:
      throw InvalidArgument(failure.message);
    case ErrorKind::compilation:
      throw CompilationError(failure.message);
    case ErrorKind::unavailable:
      throw Unavailable(failure.message);
    case ErrorKind::unsupported:
      throw Unsupported(failure.message);
    case ErrorKind::out_of_memory:
      throw OutOfMemory(failure.message);
    case ErrorKind::cancelled:
      throw Cancelled(failure.message);
    case ErrorKind::timed_out:
      throw TimedOut(failure.message);
    case ErrorKind::device_lost:
      throw DeviceLost(failure.message);
    case ErrorKind::configuration:
      throw ConfigurationError(failure.message);
    case ErrorKind::kernel_fault:
      throw KernelFault(failure.message);
    case ErrorKind::internal:
      break;
  }
  throw InternalError(failure.message);
}

Failure take(tenon_error* error) {
  const sdk::Released<tenon_error> owned(error);
  return {static_cast<ErrorKind>(error->code), error->message};
}

bool supported(tenon_error* error) {
  if (error == nullptr) return true;
  if (const Failure failure = take(error); failure.kind != ErrorKind::unsupported) raise(failure);
  return false;
}

}  // namespace tenon::detail
