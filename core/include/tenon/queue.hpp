// Submitting commands to a device.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <tenon/argument.hpp>
#include <tenon/buffer.hpp>
#include <tenon/event.hpp>
#include <tenon/graph.hpp>
#include <tenon/kernel.hpp>
#include <type_traits>
#include <vector>

namespace tenon {

struct QueueOptions {
  bool profiling = false;  ///< Its events have durations.
  Priority priority = Priority::normal;
  bool out_of_order = false;  ///< Only `await` and `barrier` order its commands.
};

struct LaunchOptions {
  Range global;  ///< In work-items, for CUDA source too.
  Range local;   ///< Divides `global`. Not given: the backend chooses.
  Range offset;
  std::size_t shared_bytes = 0;                     ///< CUDA's dynamic shared memory.
  std::optional<std::chrono::nanoseconds> timeout;  ///< From the call.
  std::stop_token stop;
};

/// Where a box lies in a buffer, in elements. A pitch of 0 means tightly packed.
struct Pitch {
  std::array<std::size_t, 3> origin{};
  std::size_t row = 0;
  std::size_t slice = 0;
};

/// A command that fails or is cancelled fails every later one, until `finish` has reported the failure.
class TENON_API Queue : public Handle<detail::QueueState> {
 public:
  [[nodiscard]] Context context() const;
  [[nodiscard]] QueueOptions options() const;

  template <class... Args>
    requires detail::Pack<Args...>
  Event launch(const Kernel& kernel, const LaunchOptions& options, const Args&... arguments) const {
    const std::array<detail::ArgumentView, sizeof...(Args)> views{detail::view_of(arguments)...};
    return launch_views(kernel, options, views);
  }
  Event launch(const Kernel& kernel, const LaunchOptions& options, const Arguments& arguments) const;

  // Host memory has the size of the buffer; use a view for a part. The plain forms are done with it when they return,
  // and the `_async` forms borrow it until their event completes.
  template <class T>
  Event write_async(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from) const {
    return write_bytes_async(to, std::as_bytes(from));
  }
  template <class T>
  Event read_async(std::type_identity_t<std::span<T>> to, const Buffer<T>& from) const {
    return read_bytes_async(std::as_writable_bytes(to), from);
  }
  template <class T>
  Event write(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from) const {
    return write_bytes(to, std::as_bytes(from));
  }
  template <class T>
  Event read(std::type_identity_t<std::span<T>> to, const Buffer<T>& from) const {
    return read_bytes(std::as_writable_bytes(to), from);
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const Buffer<T>& from) const {
    auto values = detail::make_vector<std::vector<T>>(from.size());
    read(values, from);
    return values;
  }
  /// A temporary would be gone before the copy.
  template <class T>
  Event write_async(const Buffer<T>& to, std::vector<T>&& from) const = delete;

  Event write_bytes_async(const AnyBuffer& to, std::span<const std::byte> from) const;
  Event read_bytes_async(std::span<std::byte> to, const AnyBuffer& from) const;
  Event write_bytes(const AnyBuffer& to, std::span<const std::byte> from) const;
  Event read_bytes(std::span<std::byte> to, const AnyBuffer& from) const;

  template <class T>
  Event fill(const Buffer<T>& buffer, const std::type_identity_t<T>& value) const {
    return fill_bytes(buffer, std::as_bytes(std::span(&value, 1)));
  }
  Event fill_bytes(const AnyBuffer& buffer, std::span<const std::byte> pattern) const;

  /// Both have one size and type, and do not overlap.
  Event copy(const AnyBuffer& to, const AnyBuffer& from) const;
  /// Copies a box of `extent` elements.
  Event copy(const AnyBuffer& to, const Pitch& to_pitch, const AnyBuffer& from, const Pitch& from_pitch,
             const Range& extent) const;
  /// Copies from a buffer of another context or device, after the work so far of `from_queue`, a queue of that
  /// context. It has finished when it returns.
  Event copy_from(const AnyBuffer& to, const Queue& from_queue, const AnyBuffer& from) const;

  /// Waits for earlier commands, and gives the host the buffer's content; with Access::write it is undefined, and the
  /// host writes all of it. Commands must leave the buffer alone until `unmap`, or until the last copy of the span is
  /// destroyed.
  template <class T>
  [[nodiscard]] HostSpan<T> map(const Buffer<T>& buffer, Access access = Access::read_write) const {
    return {map_bytes(buffer, access).owner(), buffer.size()};
  }
  [[nodiscard]] HostSpan<std::byte> map_bytes(const AnyBuffer& buffer, Access access = Access::read_write) const;
  /// Ends a mapping, and empties the span. Unlike destruction, it reports a failure.
  template <class T>
  void unmap(HostSpan<T>& mapping) const {
    end_mapping(std::exchange(mapping, {}).owner());
  }

  /// Later commands wait for the event, and fail if it fails. Only an event of another context blocks the host.
  void await(const Event& event) const;
  /// An event for all commands so far. Later commands wait for them.
  Event barrier() const;
  /// Sees to it that the commands so far start.
  void flush() const;
  /// Waits for the commands so far. It throws a failure once, and the queue then works again.
  void finish(const std::stop_token& stop = {}) const;

  /// Calls `commands` with a queue that records launches, copies and fills in order, and runs none.
  [[nodiscard]] Graph record(const std::function<void(const Queue&)>& commands) const;
  Event replay(const Graph& graph) const;

  /// The `CUstream` or `cl_command_queue` of an in-order queue.
  [[nodiscard]] NativeHandle native() const;
  /// The `tenon_queue*` that an extension's functions take.
  [[nodiscard]] NativeHandle plugin_handle() const;

 private:
  Event launch_views(const Kernel& kernel, const LaunchOptions& options,
                     std::span<const detail::ArgumentView> arguments) const;
  void end_mapping(const std::shared_ptr<void>& mapping) const;
};

}  // namespace tenon
