// One kernel's code, compiled again for what its launches have in common.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <tenon/sdk/background.hpp>
#include <tenon/sdk/host.hpp>

namespace tenon::sdk {

enum class Specialize : std::uint8_t { never, background, always };

/// The backend's setting "specialize", whose manifest gives these three as its choices.
inline Specialize specialize_setting(const Host& host) {
  const std::string value = host.text_setting("specialize");
  if (value == "background") return Specialize::background;
  return value == "always" ? Specialize::always : Specialize::never;
}

inline constexpr std::uint32_t every_promise = TENON_VARIANT_SMALL | TENON_VARIANT_DISJOINT |
                                               TENON_VARIANT_WHOLE_GROUPS | TENON_VARIANT_NO_OFFSET |
                                               TENON_VARIANT_ALIGNED;

/// A launch whose local size is settled.
struct LaunchView : tenon_launch {
  std::uint32_t promises;  ///< The TENON_VARIANT_ bits that hold.
};

/// For a launch that has a local size, on a device whose tenon_memory is an address.
inline std::uint32_t find_promises(const Signature& signature, const tenon_launch& launch) noexcept {
  const tenon_grid& grid = launch.grid;
  std::uint32_t broken = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (grid.offset[axis] != 0) broken |= TENON_VARIANT_NO_OFFSET;
    if (grid.local[axis] > 1 && grid.global[axis] % grid.local[axis] != 0) broken |= TENON_VARIANT_WHOLE_GROUPS;
    if (std::max(grid.offset[axis], grid.offset[axis] + grid.global[axis]) >= TENON_SMALL_LIMIT)
      broken |= TENON_VARIANT_SMALL;
  }
  const auto address = [&](std::size_t index) {
    tenon_memory memory = 0;
    std::memcpy(&memory, static_cast<const char*>(launch.arguments) + signature.parameters[index].offset,
                sizeof memory);
    return memory;
  };
  const std::span bytes(launch.buffer_bytes, signature.parameters.size());
  for (std::size_t one = 0; one < bytes.size(); ++one) {
    if (bytes[one] == 0) continue;
    if (bytes[one] >= TENON_SMALL_LIMIT) broken |= TENON_VARIANT_SMALL;
    if (address(one) % TENON_VARIANT_ALIGNMENT != 0) broken |= TENON_VARIANT_ALIGNED;
    for (std::size_t other = 0; other < one; ++other) {
      if (bytes[other] != 0 && address(one) < address(other) + bytes[other] &&
          address(other) < address(one) + bytes[one]) {
        broken |= TENON_VARIANT_DISJOINT;
      }
    }
  }
  return every_promise & ~broken;
}

/// Thread-safe. Finding code takes no lock.
template <class Code>
class Variants {
 public:
  using Build = std::function<Code(const Target&, tenon_stop)>;

  /// `base` starts each variant's target. Its `variant` holds the promises that the code can gain from.
  Variants(Host host, const Signature& signature, Target base, Specialize when, Build build)
      : host_(host),
        signature_(signature),
        base_(std::move(base)),
        when_(when),
        build_(std::move(build)),
        background_(host, signature.name + " keeps its general code") {
    if (when == Specialize::never) background_.close();
    if (when == Specialize::background) background_.offer(worth_a_compile);
  }

  /// Null where no variant can run the launch. The earlier a variant, the more it knows.
  [[nodiscard]] const Code* find(const LaunchView& launch) const {
    for (const auto& variant : std::span(variants_).first(count_.load(std::memory_order_acquire))) {
      if (satisfies(launch, variant->target)) return &variant->code;
    }
    return nullptr;
  }

  /// Whether more variants may come.
  [[nodiscard]] bool is_open() const { return background_.is_open(); }

  /// Notes a launch that is being submitted. It compiles, and so blocks, only with Specialize::always.
  void expect(const LaunchView& launch) {
    if (!is_open() || find(launch) != nullptr) return;
    const std::scoped_lock lock(mutex_);
    observe(launch);
    if (when_ == Specialize::always && is_open() && find(launch) == nullptr) add(describe(launch), launch.stop);
  }

  /// Counts time that an expected launch spent without a variant, and starts a compile once that would pay for one.
  void spend(const LaunchView& launch, std::chrono::nanoseconds time) {
    background_.spend(time, [&]() -> BackgroundCompiler::Compile {
      if (find(launch) != nullptr) return nullptr;
      const std::scoped_lock lock(mutex_);
      return [this, target = describe(launch)](tenon_stop stop) {
        add(target, stop);
        host_.log(TENON_LOG_DEBUG, "specialized " + signature_.name);
        background_.offer(worth_a_compile);
      };
    });
  }

 private:
  static constexpr std::size_t capacity = 8;
  static constexpr std::chrono::nanoseconds worth_a_compile = std::chrono::milliseconds(5);

  struct Variant {
    Target target;
    Code code;
  };

  /// Integers bound loops and shape addresses. Knowing a real number's value saves next to nothing.
  static bool is_worth_fixing(const Parameter& parameter) {
    return parameter.kind == TENON_PARAMETER_LOCAL ||
           (parameter.kind == TENON_PARAMETER_VALUE && parameter.scalar >= TENON_SCALAR_BOOL &&
            parameter.scalar <= TENON_SCALAR_U64);
  }

  static const char* slot(const Parameter& parameter, const LaunchView& launch) {
    return static_cast<const char*>(launch.arguments) + parameter.offset;
  }

  [[nodiscard]] bool has_same_value(std::size_t index, const LaunchView& launch, const Target& target) const {
    const Parameter& parameter = signature_.parameters[index];
    return std::memcmp(slot(parameter, launch), &target.arguments[parameter.offset], parameter.size) == 0;
  }

  [[nodiscard]] bool satisfies(const LaunchView& launch, const Target& target) const {
    if ((target.variant & ~launch.promises) != 0 || !std::ranges::equal(target.local, launch.grid.local)) return false;
    if (target.global[0] != 0 && !std::ranges::equal(target.global, launch.grid.global)) return false;
    for (std::size_t index = 0; index < target.fixed.size(); ++index) {
      if (target.fixed[index] != 0 && !has_same_value(index, launch, target)) return false;
    }
    return true;
  }

  /// All that is true of this launch, less what has been seen to change.
  [[nodiscard]] Target describe(const LaunchView& launch) const {
    Target target = base_;
    target.variant &= launch.promises & (steady_ ? steady_->variant | TENON_VARIANT_SMALL : ~0U);
    target.local = std::to_array(launch.grid.local);
    if (!steady_ || steady_->global[0] != 0) target.global = std::to_array(launch.grid.global);
    // Zeros in all other slots keep addresses out of the cache's key.
    target.arguments.assign(signature_.argument_bytes, '\0');
    for (const Parameter& parameter : signature_.parameters) {
      const bool is_fixed = steady_ ? steady_->fixed[target.fixed.size()] != 0 : is_worth_fixing(parameter);
      target.fixed.push_back(is_fixed ? 1 : 0);
      if (is_fixed) std::memcpy(&target.arguments[parameter.offset], slot(parameter, launch), parameter.size);
    }
    return target;
  }

  void observe(const LaunchView& launch) {
    if (!steady_) steady_ = describe(launch);
    steady_->variant &= launch.promises;
    if (!std::ranges::equal(steady_->global, launch.grid.global)) steady_->global = {};
    for (std::size_t index = 0; index < steady_->fixed.size(); ++index) {
      if (!has_same_value(index, launch, *steady_)) steady_->fixed[index] = 0;
    }
  }

  /// One thread at a time calls it.
  void add(const Target& target, tenon_stop stop) {
    const std::size_t count = count_.load(std::memory_order_relaxed);
    variants_.at(count).emplace(Variant{target, build_(target, stop)});
    count_.store(count + 1, std::memory_order_release);
    if (count + 1 == capacity) background_.close();
  }

  const Host host_;
  const Signature& signature_;
  const Target base_;
  const Specialize when_;
  const Build build_;

  std::array<std::optional<Variant>, capacity> variants_;
  std::atomic<std::size_t> count_ = 0;

  std::mutex mutex_;
  std::optional<Target> steady_;  ///< What has stayed the same in the launches that found no variant.
  BackgroundCompiler background_;
};

}  // namespace tenon::sdk
