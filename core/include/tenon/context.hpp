// One session on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <span>
#include <stop_token>
#include <tenon/buffer.hpp>
#include <tenon/device.hpp>
#include <tenon/kernel.hpp>
#include <tenon/queue.hpp>
#include <tenon/source.hpp>

namespace tenon {

struct MemoryUsage {
  std::uint64_t used_bytes = 0;    ///< In buffers, and in dropped ones that unfinished commands may use.
  std::uint64_t pooled_bytes = 0;  ///< Kept for reuse.
};

/// Two contexts neither wait for each other's work nor take each other's buffers.
class TENON_API Context : public Handle<detail::ContextState> {
 public:
  /// Unique in the process.
  [[nodiscard]] std::uint64_t id() const;
  [[nodiscard]] Device device() const;

  [[nodiscard]] Queue default_queue() const;
  [[nodiscard]] Queue create_queue(const QueueOptions& options = {}) const;

  /// The content is undefined.
  [[nodiscard]] AnyBuffer allocate(ElementType type, std::size_t count, const BufferOptions& options = {}) const;
  template <Element T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count, const BufferOptions& options = {}) const {
    return allocate(type_of<T>(), count, options).template as<T>();
  }
  /// A buffer that holds a copy of `values`.
  [[nodiscard]] AnyBuffer upload(ElementType type, std::span<const std::byte> values,
                                 const BufferOptions& options = {}) const;
  template <HostRange R, class T = std::ranges::range_value_t<R>>
  [[nodiscard]] Buffer<T> upload(const R& values, const BufferOptions& options = {}) const {
    return upload(type_of<T>(), std::as_bytes(std::span(values)), options).template as<T>();
  }
  /// Host memory that this context copies at full speed, and without blocking.
  template <Element T>
  [[nodiscard]] HostSpan<T> allocate_pinned(std::size_t count) const {
    return {allocate_pinned(type_of<T>(), count).owner(), count};
  }
  [[nodiscard]] HostSpan<std::byte> allocate_pinned(ElementType type, std::size_t count) const;

  [[nodiscard]] MemoryUsage memory_usage() const;
  /// Gives pooled memory back to the driver.
  void trim() const;

  [[nodiscard]] Program build(const Source& source, const CompileOptions& options = {}) const;
  [[nodiscard]] std::future<Program> build_async(Source source, CompileOptions options = {}) const;
  [[nodiscard]] Kernel compile(const Source& source, const CompileOptions& options = {}) const;

  /// An event for the commands so far of all its queues.
  [[nodiscard]] Event record() const;
  /// Queue::await for all its queues, those made later too.
  void await(const Event& event) const;
  /// Queue::finish for all its queues.
  void synchronize(const std::stop_token& stop = {}) const;
  [[nodiscard]] std::future<void> synchronize_async(std::stop_token stop = {}) const;

  /// Makes it the calling thread's current context, which its engine then uses wherever no device is named. A driver
  /// that has such a notion is told too.
  void make_current() const;
  /// Empty where the thread has none.
  [[nodiscard]] static Context current();
  /// Leaves the thread without one, in Tenon. What the driver was told stays.
  static void clear_current();

  /// Finishes its work and frees its resources. Any later use, through any handle, is an error.
  void close() const;
  [[nodiscard]] bool is_closed() const;

  // What is imported stays the application's, which keeps it valid while Tenon uses it. Tenon holds `owner` for
  // exactly that long.
  [[nodiscard]] AnyBuffer import_buffer(ElementType type, NativeHandle memory, std::size_t count,
                                        std::shared_ptr<void> owner = {}) const;
  template <Element T>
  [[nodiscard]] Buffer<T> import_buffer(NativeHandle memory, std::size_t count,
                                        std::shared_ptr<void> owner = {}) const {
    return import_buffer(type_of<T>(), memory, count, std::move(owner)).template as<T>();
  }
  [[nodiscard]] Queue import_queue(NativeHandle queue, std::shared_ptr<void> owner = {}) const;
  [[nodiscard]] Event import_event(NativeHandle event) const;
  /// A `CUcontext` or `cl_context`.
  [[nodiscard]] NativeHandle native() const;
  /// The `tenon_context*` that an extension's functions take.
  [[nodiscard]] NativeHandle plugin_handle() const;
};

}  // namespace tenon
