// A buffer that follows kernels from device to device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tenon/handle.hpp>
#include <tenon/types.hpp>
#include <vector>

namespace tenon {

/// Belongs to no context. Each launch that takes it gets current data, which is copied only where it is stale.
class TENON_API AnyUnifiedBuffer : public Handle<detail::UnifiedState> {
 public:
  AnyUnifiedBuffer() = default;
  /// Starts as zeros.
  AnyUnifiedBuffer(ElementType type, std::size_t count);

  [[nodiscard]] ElementType type() const;
  [[nodiscard]] std::size_t size() const;
  /// How many times its data has gone between the host and a device.
  [[nodiscard]] std::uint64_t transfers() const;

  /// Both take the whole buffer. A read waits for the launches that use it.
  void write_bytes(std::span<const std::byte> from, ElementType type = {}) const;
  void read_bytes(std::span<std::byte> to, ElementType type = {}) const;

  template <Element T>
  [[nodiscard]] std::vector<T> read() const {
    auto values = detail::make_vector<std::vector<T>>(size() * type().size / sizeof(T));
    read_bytes(std::as_writable_bytes(std::span(values)), type_of<T>());
    return values;
  }
};

template <Element T>
class UnifiedBuffer : public AnyUnifiedBuffer {
 public:
  UnifiedBuffer() = default;
  explicit UnifiedBuffer(std::size_t count) : AnyUnifiedBuffer(type_of<T>(), count) {}
  explicit UnifiedBuffer(std::span<const T> values) : UnifiedBuffer(values.size()) { write(values); }

  void write(std::span<const T> values) const { write_bytes(std::as_bytes(values)); }
  [[nodiscard]] std::vector<T> read() const { return AnyUnifiedBuffer::read<T>(); }
};

template <HostRange R>
UnifiedBuffer(const R&) -> UnifiedBuffer<std::ranges::range_value_t<R>>;

}  // namespace tenon
