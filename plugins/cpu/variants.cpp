#include "variants.hpp"

namespace tenon::cpu {
namespace {

sdk::Target with_promises(sdk::Target target) {
  target.variant = sdk::every_promise & ~TENON_VARIANT_ALIGNED;
  return target;
}

sdk::Specialize when_to_specialize(const Compiler& compiler) {
  const bool pays = compiler.settings.vectorize && compiler.intermediate.optimization > 0 &&
                    !compiler.intermediate.has(TENON_COMPILE_CHECKED);
  return pays ? compiler.settings.specialize : sdk::Specialize::never;
}

}  // namespace

sdk::Target Compiler::general_target(const std::string& kernel) const {
  return {.kind = TENON_TARGET_HOST,
          .architecture = settings.processor,
          .kernel = kernel,
          .variant = TENON_VARIANT_SMALL | (settings.vectorize ? 0 : std::uint32_t{TENON_VARIANT_SCALAR})};
}

sdk::HostKernel Compiler::build(const sdk::Target& target, tenon_stop stop, std::string code) const {
  if (code.empty()) code = host.compile(intermediate, target, stop).code;
  return sdk::HostKernel(code, variables ? &*variables : nullptr,
                         intermediate.has(TENON_COMPILE_DEBUG | TENON_COMPILE_LINE_INFO));
}

Variants::Variants(const Compiler& compiler, const sdk::Signature& signature, const std::string& general_code,
                   tenon_stop stop)
    : compiler_(compiler),
      signature_(signature),
      general_(compiler.build(compiler.general_target(signature.name), stop, general_code)),
      special_(compiler.host, signature, with_promises(compiler.general_target(signature.name)),
               when_to_specialize(compiler), [&compiler](const sdk::Target& target, tenon_stop its_stop) {
                 return compiler.build(target, its_stop);
               }) {}

std::pair<const sdk::HostKernel*, bool> Variants::find(const LaunchView& launch) const {
  if (const sdk::HostKernel* code = special_.find(launch)) return {code, false};
  return {(launch.promises & TENON_VARIANT_SMALL) != 0 ? &general_ : &*large_, special_.is_open()};
}

void Variants::expect(const LaunchView& launch) {
  special_.expect(launch);
  if ((launch.promises & TENON_VARIANT_SMALL) != 0 || special_.find(launch) != nullptr) return;
  const std::scoped_lock lock(large_mutex_);
  if (large_) return;
  sdk::Target target = compiler_.general_target(signature_.name);
  target.variant &= ~TENON_VARIANT_SMALL;
  large_.emplace(compiler_.build(target, launch.stop));
}

}  // namespace tenon::cpu
