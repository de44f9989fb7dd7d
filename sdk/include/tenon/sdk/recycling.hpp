// Memory for objects that come and go with commands, such as fences, so that a steady stream of them allocates nothing.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

namespace tenon::sdk {

/// An allocator that keeps the memory of a few freed objects. It takes no lock, so it also works after fork().
template <class T>
class Recycler {
 public:
  using value_type = T;

  Recycler() = default;
  template <class Other>
  Recycler(const Recycler<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    for (std::atomic<T*>& slot : spares) {
      if (count != 1 || slot.load(std::memory_order_relaxed) == nullptr) continue;
      if (T* spare = slot.exchange(nullptr, std::memory_order_acquire)) return spare;
    }
    return std::allocator<T>().allocate(count);
  }

  void deallocate(T* memory, std::size_t count) noexcept {
    for (std::atomic<T*>& slot : spares) {
      if (count != 1 || slot.load(std::memory_order_relaxed) != nullptr) continue;
      if (T* vacant = nullptr; slot.compare_exchange_strong(vacant, memory)) return;
    }
    std::allocator<T>().deallocate(memory, count);
  }

  bool operator==(const Recycler&) const = default;

 private:
  static inline std::array<std::atomic<T*>, 8> spares{};
};

/// A base for a final class whose `new` and `delete` go through a Recycler.
template <class Final>
struct Recycled {  // NOLINT(bugprone-crtp-constructor-accessibility)
  static void* operator new(std::size_t /*bytes*/) { return Recycler<Final>().allocate(1); }
  static void operator delete(void* memory) noexcept { Recycler<Final>().deallocate(static_cast<Final*>(memory), 1); }
};

}  // namespace tenon::sdk
