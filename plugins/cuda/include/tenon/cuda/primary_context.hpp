// The cuda plugin's extension in C++. It needs no CUDA header.
#pragma once

#include <tenon/cuda/extension.h>

#include <cstdint>
#include <memory>
#include <tenon/sdk/error.hpp>
#include <tenon/tenon.hpp>
#include <utility>

namespace tenon::cuda {

/// Shares ownership of a CUstream or a CUevent. Keep it while a queue or an event imported from it is in use.
using Owned = std::shared_ptr<void>;

enum class StreamFlags : std::uint32_t { none = 0, non_blocking = TENON_CUDA_STREAM_NON_BLOCKING };

/// The primary context of a context's device, with all the work that any library has put there. Destroying this object
/// leaves the primary context as it is.
class PrimaryContext {
 public:
  /// Throws Unsupported for a context of another backend.
  explicit PrimaryContext(Context context)
      : context_(std::move(context)),
        table_(
            static_cast<const tenon_cuda_primary_table*>(context_.device().extension(TENON_EXTENSION_CUDA_PRIMARY))) {
    if (table_ == nullptr) throw Unsupported(context_.device().id() + " is not a CUDA device");
    call(table_->identity, &identity_);
  }

  [[nodiscard]] int ordinal() const noexcept { return identity_.ordinal; }
  [[nodiscard]] std::uint64_t id() const noexcept { return identity_.context_id; }
  [[nodiscard]] bool is_primary() const noexcept { return identity_.is_primary != 0; }
  /// A lower number is more urgent.
  [[nodiscard]] int least_priority() const noexcept { return identity_.least_priority; }
  [[nodiscard]] int greatest_priority() const noexcept { return identity_.greatest_priority; }

  [[nodiscard]] tenon_cuda_resources resources() const {
    tenon_cuda_resources snapshot{};
    call(table_->resources, &snapshot);
    return snapshot;
  }

  /// Pass its `get()` to Context::import_queue, or to any CUDA library.
  [[nodiscard]] Owned create_stream(StreamFlags flags = StreamFlags::none, int priority = 0) const {
    tenon_native stream = 0;
    call(table_->stream_create, static_cast<std::uint32_t>(flags), priority, &stream);
    return own(stream, table_->stream_destroy);
  }

  /// An event that is reached once all work so far has finished. Pass its `get()` to Context::import_event.
  [[nodiscard]] Owned record() const {
    tenon_native event = 0;
    call(table_->event_create, &event);
    Owned owned = own(event, table_->event_destroy);
    record(event);
    return owned;
  }
  /// The same, into a CUevent of the caller's.
  void record(NativeHandle event) const { call(table_->record, event.as<tenon_native>()); }

  /// All later work waits for a CUevent, such as Event::native gives. The host does not.
  void wait(NativeHandle event) const { call(table_->wait, event.as<tenon_native>()); }

  /// Blocks until all work so far has finished.
  void synchronize() const { call(table_->synchronize); }

 private:
  template <class Function, class... Values>
  void call(Function function, Values... values) const {
    (void)context_.native();  // Throws once the context is closed, when the device may be gone.
    const sdk::Released<tenon_error> error(function(context_.device().plugin_handle().as<tenon_device*>(), values...));
    if (!error) return;
    if (error->code == TENON_INVALID_ARGUMENT) throw InvalidArgument(error->message);
    if (error->code == TENON_UNSUPPORTED) throw Unsupported(error->message);
    if (error->code == TENON_OUT_OF_MEMORY) throw OutOfMemory(error->message);
    if (error->code == TENON_DEVICE_LOST) throw DeviceLost(error->message);
    throw InternalError(error->message);
  }

  [[nodiscard]] Owned own(tenon_native handle, void (*destroy)(tenon_native, tenon_native)) const {
    return {NativeHandle(handle).as<void*>(),
            [=, primary = context_.native().as<tenon_native>()](void*) { destroy(primary, handle); }};
  }

  Context context_;
  const tenon_cuda_primary_table* table_;
  tenon_cuda_identity identity_{};
};

}  // namespace tenon::cuda
