// Device memory, and host memory that a device reaches quickly.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <tenon/handle.hpp>
#include <tenon/types.hpp>
#include <utility>

namespace tenon {

class Context;
template <Element T>
class Buffer;

/// `host` is zero-copy memory: it lies on the host, and kernels reach it there.
enum class Placement { device, host };

struct BufferOptions {
  Access access = Access::read_write;  ///< What kernels may do.
  Placement placement = Placement::device;
};

/// A buffer whose element type is known at run time. Sizes and offsets count elements.
class TENON_API AnyBuffer : public Handle<detail::Region> {
 public:
  [[nodiscard]] ElementType type() const noexcept { return type_; }
  [[nodiscard]] std::size_t size() const { return size_bytes() / type_.size; }
  [[nodiscard]] std::size_t size_bytes() const;
  [[nodiscard]] Context context() const;

  /// Part of the same memory.
  [[nodiscard]] AnyBuffer view(std::size_t offset, std::size_t count) const;
  /// The same memory as another type.
  [[nodiscard]] AnyBuffer as(ElementType type) const;
  template <Element U>
  [[nodiscard]] Buffer<U> as() const {
    return Buffer<U>(as(type_of<U>()));
  }

  /// A `CUdeviceptr`, a `cl_mem`, or a host pointer. It is valid as long as this buffer.
  [[nodiscard]] NativeHandle native() const;

 private:
  friend struct detail::Handles;
  ElementType type_;
};

template <Element T>
class Buffer : public AnyBuffer {
 public:
  Buffer() = default;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it keeps the element type.
  [[nodiscard]] Buffer view(std::size_t offset, std::size_t count) const {
    return Buffer(AnyBuffer::view(offset, count));
  }

 private:
  friend class AnyBuffer;
  explicit Buffer(AnyBuffer buffer) : AnyBuffer(std::move(buffer)) {}
};

/// A span that shares ownership of its memory: pinned memory, or a mapped buffer.
template <class T>
class HostSpan : public std::span<T> {
 public:
  HostSpan() = default;
  HostSpan(std::shared_ptr<void> memory, std::size_t count)
      : std::span<T>(static_cast<T*>(memory.get()), count), memory_(std::move(memory)) {}

  [[nodiscard]] const std::shared_ptr<void>& owner() const noexcept { return memory_; }

 private:
  std::shared_ptr<void> memory_;
};

}  // namespace tenon
