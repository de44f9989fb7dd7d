// A context's device memory: freed blocks are kept, up to a limit, for the next allocation of their size class.
#pragma once

#include <tenon/sdk/abi.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tenon/context.hpp>
#include <vector>

#include "devices/device.hpp"

namespace tenon::detail {

class Pool {
 public:
  struct Kind {
    std::uint64_t bytes;
    Access access;
    auto operator<=>(const Kind&) const = default;
  };

  Pool(const DeviceState& device, std::shared_ptr<tenon_context> context, std::uint64_t limit);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(); }

  [[nodiscard]] Kind kind_for(std::uint64_t bytes, Access access) const;
  std::optional<tenon_memory> reuse(Kind kind);
  tenon_memory allocate(Kind kind);
  /// No command uses the block any more.
  void give_back(Kind kind, tenon_memory memory);
  void trim();
  [[nodiscard]] MemoryUsage usage() const;

 private:
  void shrink_to(std::uint64_t bytes);

  const tenon_context_table table_;
  const std::shared_ptr<tenon_context> context_;
  const std::uint64_t limit_;
  const std::uint64_t largest_block_;
  mutable std::mutex mutex_;
  std::map<Kind, std::vector<tenon_memory>> free_;
  MemoryUsage usage_;
};

}  // namespace tenon::detail
