// Commands that move bytes, checked and in a form that a graph can keep.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tenon/queue.hpp>

#include "queues/queue.hpp"

namespace tenon::detail {

struct Transfer {
  enum class Kind { write, read, copy, fill };

  Kind kind;
  AnyBuffer to;
  AnyBuffer from;
  tenon_pitched_copy box;                      ///< One row, except in a pitched copy.
  std::shared_ptr<const std::string> pattern;  ///< A fill borrows it until it has finished.

  [[nodiscard]] bool empty() const { return box.row_bytes == 0 || box.rows == 0 || box.slices == 0; }
  void use(std::uint64_t lanes) const;
  /// Makes do with the required functions where the device lacks an extension.
  void issue(const DeviceState& device, tenon_queue* queue) const;
  /// Nothing if a native graph cannot hold it.
  [[nodiscard]] std::optional<tenon_command> command() const;
};

Event submit_write(QueueState& queue, const AnyBuffer& to, std::span<const std::byte> from);
Event submit_fill(QueueState& queue, const AnyBuffer& to, std::span<const std::byte> pattern);
Event submit_read(QueueState& queue, std::span<std::byte> to, const AnyBuffer& from);
/// Writes on a queue of its own, and waits.
void write_now(const AnyBuffer& to, std::span<const std::byte> from);
/// The buffer's region, if it belongs to the queue's context.
Region& region_in(const QueueState& queue, const AnyBuffer& buffer, const char* command);

}  // namespace tenon::detail
