// The memory behind a buffer handle: a whole allocation, or a view of one.
#pragma once

#include <atomic>
#include <memory>
#include <tenon/buffer.hpp>

#include "memory/resource.hpp"

namespace tenon::detail {

class Region {
 public:
  Region(std::shared_ptr<ContextState> owner, std::size_t size, Access allowed);
  Region(const std::shared_ptr<Region>& parent, std::size_t start, std::size_t size);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // One of these gives a whole region its memory. An empty region needs none.
  void allocate();
  void allocate_on_host();
  void import(NativeHandle native, std::shared_ptr<void> owner);
  void borrow(tenon_memory lent, std::shared_ptr<void> lender);
  /// A quicker `import`, for a caller that keeps the region until its commands have finished.
  void import_briefly(NativeHandle native);

  /// Call it before the lanes get a command that uses the region.
  void use(std::uint64_t lanes) noexcept {
    resource_.use(lanes);
    if (whole_) whole_->resource_.use(lanes);
  }

  /// What a kernel's parameter receives.
  tenon_memory handle() { return offset == 0 || bytes == 0 ? memory : view_handle(); }

  [[nodiscard]] std::shared_ptr<void> pin() const { return (whole_ ? *whole_ : *this).resource_.pin(); }

  const std::shared_ptr<ContextState> context;
  const std::size_t offset = 0;  ///< In `memory`.
  const std::size_t bytes;
  const Access access;
  tenon_memory memory = 0;
  std::byte* host = nullptr;  ///< Where the host reaches it directly, if it does.

 private:
  /// Returns the context that has to forget it, or null for an empty region.
  std::shared_ptr<tenon_context> import_memory(NativeHandle native);
  tenon_memory view_handle();

  const std::shared_ptr<Region> whole_;
  Resource resource_;
  std::uint64_t pooled_bytes_ = 0;
  std::shared_ptr<tenon_context> brief_importer_;
  std::mutex view_mutex_;
  std::atomic<tenon_memory> view_ = 0;
};

}  // namespace tenon::detail
