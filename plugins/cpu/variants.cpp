#include "variants.hpp"

#include <algorithm>
#include <cstring>

namespace tenon::cpu {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds worth_a_compile = 5ms;

/// Integers bound loops and shape addresses. Knowing a real number's value saves next to nothing.
bool is_worth_fixing(const sdk::Parameter& parameter) {
  return parameter.kind == TENON_PARAMETER_LOCAL ||
         (parameter.kind == TENON_PARAMETER_VALUE && parameter.scalar >= TENON_SCALAR_BOOL &&
          parameter.scalar <= TENON_SCALAR_U64);
}

}  // namespace

sdk::Target Compiler::general_target(const std::string& kernel) const {
  return {.kind = TENON_TARGET_HOST,
          .architecture = settings.processor,
          .kernel = kernel,
          .variant = TENON_VARIANT_SMALL | (settings.vectorize ? 0 : std::uint32_t{TENON_VARIANT_SCALAR})};
}

Variants::Variants(const Compiler& compiler, const sdk::Signature& signature, const std::string& general_code,
                   tenon_stop stop)
    : compiler_(compiler),
      signature_(signature),
      general_(build(compiler.general_target(signature.name), stop, general_code)),
      is_open_(compiler.settings.specialize != Specialize::never && compiler.settings.vectorize &&
               compiler.intermediate.optimization > 0 && !compiler.intermediate.has(TENON_COMPILE_CHECKED)) {}

Variants::Variant Variants::build(const sdk::Target& target, tenon_stop stop, std::string code) const {
  if (code.empty()) code = compiler_.host.compile(compiler_.intermediate, target, stop).code;
  return {target, sdk::HostKernel(code, compiler_.variables ? &*compiler_.variables : nullptr,
                                  compiler_.intermediate.has(TENON_COMPILE_DEBUG | TENON_COMPILE_LINE_INFO))};
}

bool Variants::has_same_value(const sdk::Parameter& parameter, const LaunchView& launch,
                              const sdk::Target& target) const {
  return std::memcmp(static_cast<const char*>(launch.arguments) + parameter.offset, &target.arguments[parameter.offset],
                     parameter.size) == 0;
}

bool Variants::satisfies(const LaunchView& launch, const sdk::Target& target) const {
  if ((target.variant & ~launch.promises) != 0 || !std::ranges::equal(target.local, launch.grid.local)) return false;
  if (target.global[0] != 0 && !std::ranges::equal(target.global, launch.grid.global)) return false;
  for (std::size_t index = 0; index < target.fixed.size(); ++index) {
    if (target.fixed[index] != 0 && !has_same_value(signature_.parameters[index], launch, target)) return false;
  }
  return true;
}

const Variants::Variant* Variants::specialized(const LaunchView& launch) const {
  // The earlier a variant, the more it knows.
  for (const auto& variant : std::span(special_).first(count_.load(std::memory_order_acquire))) {
    if (satisfies(launch, variant->target)) return &*variant;
  }
  return nullptr;
}

std::pair<const sdk::HostKernel*, bool> Variants::find(const LaunchView& launch) const {
  if (const Variant* variant = specialized(launch)) return {&variant->code, false};
  return {(launch.promises & TENON_VARIANT_SMALL) != 0 ? &general_.code : &large_->code,
          is_open_.load(std::memory_order_relaxed)};
}

/// All that is true of this launch, less what has been seen to change.
sdk::Target Variants::describe(const LaunchView& launch) const {
  sdk::Target target = general_.target;
  target.variant = launch.promises & (steady_ ? steady_->variant | TENON_VARIANT_SMALL : ~0U);
  target.local = std::to_array(launch.grid.local);
  if (!steady_ || steady_->global[0] != 0) target.global = std::to_array(launch.grid.global);
  // Zeros in all other slots keep addresses out of the cache's key.
  target.arguments.assign(signature_.argument_bytes, '\0');
  for (const sdk::Parameter& parameter : signature_.parameters) {
    const bool is_fixed = steady_ ? steady_->fixed[target.fixed.size()] != 0 : is_worth_fixing(parameter);
    target.fixed.push_back(is_fixed ? 1 : 0);
    if (!is_fixed) continue;
    std::memcpy(&target.arguments[parameter.offset], static_cast<const char*>(launch.arguments) + parameter.offset,
                parameter.size);
  }
  return target;
}

void Variants::observe(const LaunchView& launch) {
  if (!steady_) steady_ = describe(launch);
  steady_->variant &= launch.promises;
  if (!std::ranges::equal(steady_->global, launch.grid.global)) steady_->global = {};
  for (std::size_t index = 0; index < steady_->fixed.size(); ++index) {
    if (!has_same_value(signature_.parameters[index], launch, *steady_)) steady_->fixed[index] = 0;
  }
}

void Variants::publish(Variant variant) {
  const std::size_t count = count_.load(std::memory_order_relaxed);
  special_.at(count).emplace(std::move(variant));
  count_.store(count + 1, std::memory_order_release);
  if (count + 1 == capacity) is_open_ = false;
}

void Variants::expect(const LaunchView& launch) {
  const bool is_large = (launch.promises & TENON_VARIANT_SMALL) == 0;
  if ((!is_large && !is_open_.load(std::memory_order_relaxed)) || specialized(launch) != nullptr) return;
  const std::scoped_lock lock(mutex_);
  observe(launch);
  if (compiler_.settings.specialize == Specialize::always && is_open_) {
    if (specialized(launch) == nullptr) publish(build(describe(launch), launch.stop));
  } else if (is_large && !large_) {
    sdk::Target target = general_.target;
    target.variant &= ~TENON_VARIANT_SMALL;
    large_.emplace(build(target, launch.stop));
  }
}

void Variants::spend(const LaunchView& launch, std::chrono::nanoseconds time) {
  if (spent_ns_.fetch_add(time.count(), std::memory_order_relaxed) + time.count() < worth_a_compile.count()) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || is_compiling_ || !is_open_ || specialized(launch) != nullptr) return;
  background_ = std::jthread([this, target = describe(launch)](std::stop_token token) {
    const auto poll = [](void* user) -> tenon_code {
      return static_cast<std::stop_token*>(user)->stop_requested() ? TENON_CANCELLED : TENON_OK;
    };
    try {
      Variant variant = build(target, {poll, &token});
      compiler_.host.log(TENON_LOG_DEBUG, "specialized " + signature_.name);
      publish(std::move(variant));
    } catch (const std::exception& error) {
      is_open_ = false;
      if (!token.stop_requested()) {
        compiler_.host.log(TENON_LOG_WARN, signature_.name + " keeps its general code: " + error.what());
      }
    }
    const std::scoped_lock finishing(mutex_);
    spent_ns_ = 0;
    is_compiling_ = false;
  });
  is_compiling_ = true;
}

}  // namespace tenon::cpu
