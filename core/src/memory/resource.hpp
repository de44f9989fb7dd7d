// Who frees a plugin's object, and when.
//
// A context's Keeper holds every object. When the handle goes, the object passes to the lanes that have used it, and
// the last of them to finish frees it. Closing the context frees all at once. A child holds its parent, so the order
// is always right, and a launch pays one bit test for each buffer.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "queues/lane.hpp"

namespace tenon::detail {

inline constexpr std::uint64_t every_lane = ~std::uint64_t{0};

class Keeper {
 public:
  void add(const std::shared_ptr<Lane>& lane);
  [[nodiscard]] std::vector<std::shared_ptr<Lane>> lanes() const;
  /// Both free the dropped objects whose commands have finished. `drain` waits for those commands.
  void poll() const;
  void drain() const;

  void check_open() const;
  [[nodiscard]] const std::atomic<bool>& closed() const noexcept { return closed_; }
  [[nodiscard]] bool forked() const noexcept { return process_.forked(); }
  void close();

 private:
  friend class Resource;

  mutable std::mutex mutex_;
  std::list<std::shared_ptr<void>> objects_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::atomic<bool> closed_ = false;
  const platform::ProcessMark process_;
};

/// A handle's claim on one object.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  ~Resource() { release(); }

  /// `lanes` are those that count as users from the start. It throws if the context is closed.
  void hold(std::shared_ptr<Keeper> keeper, std::shared_ptr<void> object, std::uint64_t lanes = 0);
  void release() noexcept;
  /// Keeps the object for as long as the result lives, even if the context closes meanwhile.
  [[nodiscard]] std::shared_ptr<void> pin() const;

  void use(std::uint64_t lanes) noexcept {
    if ((lanes_.load(std::memory_order_relaxed) & lanes) != lanes) lanes_ |= lanes;
  }

 private:
  std::shared_ptr<Keeper> keeper_;
  std::list<std::shared_ptr<void>>::iterator place_;
  std::atomic<std::uint64_t> lanes_ = 0;
};

}  // namespace tenon::detail
