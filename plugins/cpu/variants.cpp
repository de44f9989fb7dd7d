#include "variants.hpp"
#include "groups.hpp"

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

std::unique_ptr<Contest> start_contest(const Compiler& compiler, const sdk::Target& target, tenon_stop stop) {
  const auto build = [&compiler, target](std::uint32_t form, tenon_stop its_stop) {
    sdk::Target in_form = target;
    in_form.form = form;
    return compiler.build(in_form, its_stop);
  };
  return std::make_unique<Contest>(compiler.host, target.kernel, build, compiler.settings.form, stop);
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
                 return start_contest(compiler, target, its_stop);
               }) {}

const sdk::HostKernel& Variants::unspecialized(const LaunchView& launch) const {
  return (launch.promises & TENON_VARIANT_SMALL) != 0 ? general_ : *large_;
}

const sdk::HostKernel& Variants::find(const LaunchView& launch) const {
  const auto* contest = special_.find(launch);
  return contest != nullptr ? (*contest)->leader() : unspecialized(launch);
}

std::uint32_t Variants::bundle(const LaunchView& launch) const {
  const auto* contest = special_.find(launch);
  return contest != nullptr ? (*contest)->bundle() : 1;
}

void Variants::run(const LaunchView& launch, std::uint64_t first, std::uint64_t end) {
  // Each batch looks again, so that a long launch moves to better code as soon as there is some.
  if (const auto* contest = special_.find(launch)) {
    (*contest)->run(launch, first, end);
  } else if (!special_.is_open()) {
    run_groups(unspecialized(launch), launch, first, end);
  } else {
    const auto start = std::chrono::steady_clock::now();
    run_groups(unspecialized(launch), launch, first, end);
    special_.spend(launch, std::chrono::steady_clock::now() - start);
  }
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
