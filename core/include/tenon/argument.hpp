// Kernel arguments, as a parameter pack or as a list built at run time.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <tenon/buffer.hpp>
#include <tenon/types.hpp>
#include <tenon/unified_buffer.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tenon {

/// The argument for a `__local` pointer.
struct LocalMemory {
  std::size_t bytes = 0;
  ElementType type;
};

template <Element T>
constexpr LocalMemory local_memory(std::size_t count) {
  return {count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T), type_of<T>()};
}

class Argument;

namespace detail {

/// Borrows an argument for the length of one call.
struct ArgumentView {
  enum class Kind { value, buffer, null, local, host_input, host, host_zeros, unified };

  Kind kind = Kind::null;
  ElementType type;
  const void* data = nullptr;  ///< The value, the host memory, or the buffer's handle.
  std::size_t bytes = 0;
};

template <class T>
ArgumentView view_of(T&& argument) {
  using Plain = std::remove_cvref_t<T>;
  using enum ArgumentView::Kind;
  if constexpr (std::is_same_v<Plain, Argument>) {
    return argument.view();
  } else if constexpr (std::is_base_of_v<AnyBuffer, Plain>) {
    return {buffer, argument.type(), static_cast<const AnyBuffer*>(&argument)};
  } else if constexpr (std::is_base_of_v<AnyUnifiedBuffer, Plain>) {
    return {unified, argument.type(), static_cast<const AnyUnifiedBuffer*>(&argument)};
  } else if constexpr (std::is_null_pointer_v<Plain>) {
    return {};
  } else if constexpr (std::is_same_v<Plain, LocalMemory>) {
    return {local, argument.type, nullptr, argument.bytes};
  } else if constexpr (HostRange<T&>) {
    using Item = std::remove_reference_t<std::ranges::range_reference_t<T&>>;
    return {std::is_const_v<Item> ? host_input : host, type_of<Item>(), std::ranges::data(argument),
            std::ranges::size(argument) * sizeof(Item)};
  } else {
    static_assert(Element<Plain>, "an argument is a value, a buffer, a range, local_memory or nullptr; not a pointer");
    return {value, type_of<Plain>(), std::addressof(argument), sizeof(Plain)};
  }
}

}  // namespace detail

/// Holds a value, a buffer, a unified buffer, local memory or nullptr. For Engine::execute it also holds host memory,
/// which it borrows from an lvalue and takes over from an rvalue.
class Argument {
 public:
  template <class T>
    requires(!std::is_same_v<std::remove_cvref_t<T>, Argument> &&
             !std::is_same_v<std::remove_cvref_t<T>, std::vector<Argument>>)
  Argument(T&& argument) {
    if constexpr (HostRange<T&> && std::is_lvalue_reference_v<T>) {
      view_ = detail::view_of(argument);
    } else {
      auto owned = std::make_shared<std::remove_cvref_t<T>>(std::forward<T>(argument));
      view_ = detail::view_of(*owned);
      owner_ = std::move(owned);
    }
  }

  /// A value whose type is known at run time. It copies `type.size` bytes.
  static Argument value(ElementType type, const void* bytes) {
    const auto* first = static_cast<const std::byte*>(bytes);
    return retyped(std::vector(first, first + type.size), detail::ArgumentView::Kind::value, type);
  }

  /// Borrowed host memory whose type is known at run time.
  static Argument host(ElementType type, std::span<std::byte> memory) {
    return retyped(memory, detail::ArgumentView::Kind::host, type);
  }

  /// Borrowed host memory that holds only zero bytes. A device makes its own zeros, so it is copied back but not in.
  template <Element T>
  static Argument zeros(std::span<T> memory) {
    return retyped(std::as_writable_bytes(memory), detail::ArgumentView::Kind::host_zeros, type_of<T>());
  }

  [[nodiscard]] const detail::ArgumentView& view() const noexcept { return view_; }

 private:
  static Argument retyped(Argument argument, detail::ArgumentView::Kind kind, ElementType type) {
    argument.view_.kind = kind;
    argument.view_.type = type;
    return argument;
  }

  detail::ArgumentView view_;
  std::shared_ptr<const void> owner_;
};

using Arguments = std::vector<Argument>;

namespace detail {

/// Tells a parameter pack from one list.
template <class... T>
concept Pack = (!std::is_same_v<std::remove_cvref_t<T>, Arguments> && ...);

}  // namespace detail

}  // namespace tenon
