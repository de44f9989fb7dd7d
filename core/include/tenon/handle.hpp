// What every handle has in common.
#pragma once

#include <memory>
#include <tenon/api.hpp>

namespace tenon {

/// Cheap to copy and thread-safe. Copies refer to one object, which keeps alive all that it depends on. A
/// default-constructed handle is empty, and using it throws InvalidArgument.
template <class State>
class Handle {
 public:
  explicit operator bool() const noexcept { return state_ != nullptr; }
  bool operator==(const Handle&) const = default;

 private:
  friend struct detail::Handles;
  std::shared_ptr<State> state_;
};

}  // namespace tenon
