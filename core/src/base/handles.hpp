// Between public handles and the objects behind them.
#pragma once

#include <memory>
#include <tenon/buffer.hpp>
#include <tenon/handle.hpp>
#include <utility>

#include "base/errors.hpp"

namespace tenon::detail {

struct Handles {
  template <class State>
  static const std::shared_ptr<State>& shared(const Handle<State>& handle) {
    if (!handle) refuse("the handle is empty: it was default-constructed, moved from, or returned while recording");
    return handle.state_;
  }

  template <class Public, class State>
  static Public make(std::shared_ptr<State> state) {
    Public handle;
    assign(handle, std::move(state));
    return handle;
  }

  template <class State>
  static void assign(Handle<State>& handle, std::shared_ptr<State> state) {
    handle.state_ = std::move(state);
  }

  static AnyBuffer buffer(std::shared_ptr<Region> region, ElementType type) {
    auto handle = make<AnyBuffer>(std::move(region));
    handle.type_ = type;
    return handle;
  }
};

template <class State>
State& state(const Handle<State>& handle) {
  return *Handles::shared(handle);
}

/// Runs `release` when the last copy of the result is gone.
template <class Release>
std::shared_ptr<void> on_release(Release release) {
  return {nullptr, [action = std::move(release)](void*) { action(); }};
}

/// Owns a plugin's object, and keeps its parent alive for as long.
template <class Object, class Allocator = std::allocator<void>>
std::shared_ptr<Object> own(Object* object, void (*destroy)(Object*), std::shared_ptr<void> parent,
                            Allocator allocator = {}) {
  return {object, [destroy, kept = std::move(parent)](Object* self) { destroy(self); }, allocator};
}

}  // namespace tenon::detail
