#include "memory/resource.hpp"

namespace tenon::detail {

void Keeper::add(const std::shared_ptr<Lane>& lane) {
  const std::scoped_lock lock(mutex_);
  check_open();
  std::erase_if(lanes_, [](const auto& known) { return known->closed(); });
  lanes_.push_back(lane);
}

std::vector<std::shared_ptr<Lane>> Keeper::lanes() const {
  const std::scoped_lock lock(mutex_);
  return lanes_;
}

void Keeper::poll() const {
  for (const auto& lane : lanes()) lane->poll();
}

void Keeper::drain() const {
  for (const auto& lane : lanes()) {
    if (lane->keeps_any()) lane->drain();
  }
}

void Keeper::check_open() const {
  process_.check();
  if (closed_) refuse("the context is closed");
}

void Keeper::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  lock.unlock();
  for (const auto& lane : lanes()) lane->close();
  lock.lock();
  const auto objects = std::move(objects_);
  const auto closed_lanes = std::move(lanes_);
  lock.unlock();
}

void Resource::hold(std::shared_ptr<Keeper> keeper, std::shared_ptr<void> object, std::uint64_t lanes) {
  const std::scoped_lock lock(keeper->mutex_);
  keeper->check_open();
  place_ = keeper->objects_.insert(keeper->objects_.end(), std::move(object));
  keeper_ = std::move(keeper);
  use(lanes);
}

void Resource::release() noexcept {
  const std::shared_ptr<Keeper> keeper = std::move(keeper_);
  if (!keeper || keeper->forked()) return;
  std::shared_ptr<void> object;  // Released after the lock.
  const std::scoped_lock lock(keeper->mutex_);
  if (keeper->closed_) return;
  object = std::move(*place_);
  keeper->objects_.erase(place_);
  for (const auto& lane : keeper->lanes_) {
    if ((lane->setup().bit & lanes_) != 0 && lane->busy()) lane->keep(object);
  }
}

std::shared_ptr<void> Resource::pin() const {
  if (!keeper_) return nullptr;
  const std::scoped_lock lock(keeper_->mutex_);
  keeper_->check_open();
  return *place_;
}

}  // namespace tenon::detail
