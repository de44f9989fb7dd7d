#include "compile/program.hpp"

#include <algorithm>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "devices/runtime.hpp"
#include "memory/region.hpp"

namespace tenon {
namespace detail {
namespace {

/// One call into a plugin that may compile: bounded in time, ended by closing the context, and traced.
void run_build(const ContextState& context, const Recipe& recipe, Stop stop, const std::string& name,
               const auto& call) {
  stop = stop.within(recipe.timeout);
  stop.flag = &context.keeper->closed();
  stop.check("compiling " + name);
  context.keeper->poll();
  const auto start = Clock::now();
  tenon_error* error = call(stop.abi());
  if (context.trace) context.trace->add_host_span(name + " for " + context.device.info.id, "compile", start);
  check(error);
}

void check_abilities(const sdk::Source& source, const DeviceInfo& device) {
  if (source.has(TENON_COMPILE_CHECKED) && !device.can_check)
    raise(ErrorKind::unsupported, "{} has no checked mode; run the kernel on a device that has one, such as cpu",
          device.id);
  const auto language = static_cast<Language>(source.language);
  if (std::ranges::contains(device.languages, language)) return;
  Strings taken;
  for (const Language known : device.languages) taken.push_back(to_string(known));
  raise(ErrorKind::unsupported, "{} is {}, which {} does not run; it takes {}", source.name, to_string(language),
        device.id, taken.empty() ? "no language" : join(taken));
}

Strings names_of(const Build& build) {
  Strings names;
  for (const sdk::Signature& kernel : build.description.kernels) names.push_back(kernel.name);
  return names;
}

std::size_t find_kernel(const Build& build, const std::string& name, const std::string& file) {
  const auto& kernels = build.description.kernels;
  if (kernels.empty()) raise(ErrorKind::compilation, "{} has no kernel", file);
  if (name.empty() && kernels.size() > 1) refuse("{} has several kernels; name one of {}", file, join(names_of(build)));
  if (name.empty()) return 0;
  auto found = std::ranges::find(kernels, name, &sdk::Signature::name);
  if (found == kernels.end()) found = std::ranges::find(kernels, name, &sdk::Signature::symbol);
  if (found == kernels.end()) refuse("{} has no kernel '{}'{}", file, name, suggestion(name, names_of(build)));
  return static_cast<std::size_t>(found - kernels.begin());
}

/// Packing trusts the layout, so it is checked once here.
void check_signature(const sdk::Signature& signature) {
  if (!signature.refusal.empty()) raise(ErrorKind::compilation, "{}: {}", signature.name, signature.refusal);
  if (signature.argument_bytes > TENON_MAX_ARGUMENT_BYTES || signature.parameters.size() > max_parameters) {
    raise(ErrorKind::unsupported, "{}: a kernel may have {} parameters of {} bytes in all", signature.name,
          max_parameters, TENON_MAX_ARGUMENT_BYTES);
  }
  for (const sdk::Parameter& parameter : signature.parameters) {
    const bool is_pointer = parameter.kind == TENON_PARAMETER_BUFFER || parameter.kind == TENON_PARAMETER_LOCAL;
    if (std::uint64_t{parameter.offset} + parameter.size > signature.argument_bytes ||
        parameter.scalar > TENON_SCALAR_F64 || (is_pointer && parameter.size != sizeof(std::uint64_t))) {
      raise(ErrorKind::internal, "{}: the plugin describes the parameter '{}' wrongly", signature.name, parameter.name);
    }
  }
}

std::unique_ptr<Binding> create_binding(ProgramState& program, const std::string& name, const ContextState& context,
                                        const Stop& stop) {
  const auto build = program.build_for(context, stop);
  const std::size_t index = find_kernel(*build, name, program.recipe.source.name);
  auto binding = std::make_unique<Binding>();
  binding->context_is_gone = context.is_gone;
  binding->signature = build->description.kernels[index];
  check_signature(binding->signature);

  const auto parent = std::static_pointer_cast<tenon_program>(build->claim.pin());
  const tenon_engine_table& table = context.device.tables.engine;
  const tenon_kernel_info* described = nullptr;
  run_build(context, program.recipe, stop, binding->signature.name, [&](tenon_stop limit) {
    return table.kernel_create(parent.get(), index, limit, &binding->native, &described);
  });
  const auto native = own(binding->native, table.kernel_destroy, parent);
  const tenon_kernel_info abi = sdk::read_struct(*described);
  binding->info = {abi.max_group_size, abi.group_multiple, abi.registers,
                   abi.local_bytes,    abi.private_bytes,  abi.max_launch_local_bytes};
  binding->large_shared_memory = program.recipe.large_shared_memory;
  if (const auto* large = context.device.extensions.large_local; large != nullptr && binding->large_shared_memory) {
    supported(large->kernel_allow(native.get(), &binding->info.max_launch_local_bytes));
  }
  binding->claim.hold(context.keeper, native, every_lane);
  return binding;
}

Signature describe(const sdk::Signature& kernel) {
  Signature signature{kernel.name, {}, kernel.required_local};
  for (const sdk::Parameter& parameter : kernel.parameters) {
    ElementType type = type_of_parameter(parameter);
    if (parameter.kind == TENON_PARAMETER_UNTYPED || parameter.kind == TENON_PARAMETER_VALUE)
      type.size = parameter.size;
    signature.parameters.push_back({static_cast<ParameterKind>(parameter.kind), parameter.name, parameter.type_name,
                                    type, (parameter.flags & TENON_PARAMETER_READ_ONLY) != 0});
  }
  return signature;
}

}  // namespace

ProgramState::ProgramState(std::shared_ptr<ContextState> context, Recipe given, const Stop& stop)
    : home(std::move(context)), recipe(std::move(given)) {
  first = build_for(*home, stop);
}

std::shared_ptr<const Build> ProgramState::build_for(const ContextState& context, const Stop& stop) {
  const auto existing = [&]() -> std::shared_ptr<const Build> {
    std::erase_if(builds_, [](const auto& build) { return build->context_is_gone->load(); });
    const auto found =
        std::ranges::find_if(builds_, [&](const auto& build) { return build->context_is_gone == context.is_gone; });
    return found == builds_.end() ? nullptr : *found;
  };
  const auto native = context.native();
  std::unique_lock lock(mutex_);
  if (auto build = existing()) return build;
  // A slow build holds up nobody else. Of two that race for one context the first wins.
  lock.unlock();
  check_abilities(recipe.source, context.device.info);
  const tenon_engine_table& table = context.device.tables.engine;
  const sdk::SourceView source(recipe.source);
  tenon_program* program = nullptr;
  tenon_artifact* description = nullptr;
  run_build(context, recipe, stop, recipe.source.name, [&](tenon_stop limit) {
    return table.program_build(native.get(), source.get(), limit, &program, &description);
  });
  const auto build = std::make_shared<Build>();
  build->context_is_gone = context.is_gone;
  const auto owned = own(program, table.program_destroy, native);
  build->description = sdk::take(description);
  build->claim.hold(context.keeper, owned);
  lock.lock();
  if (auto earlier = existing()) return earlier;
  return builds_.emplace_back(build);
}

KernelState::KernelState(std::shared_ptr<ProgramState> source, const std::string& name, const Stop& stop)
    : program(std::move(source)), signature{name} {
  signature = describe(bind(*program->home, stop).signature);
}

const Binding* KernelState::find(const ContextState& context) const noexcept {
  for (const Slot* slot = newest_; slot != nullptr; slot = slot->next) {
    if (slot->context_id == context.id) return slot->binding.get();
  }
  return nullptr;
}

const Binding& KernelState::bind(const ContextState& context, const Stop& stop) {
  context.keeper->check_open();
  if (const Binding* binding = find(context)) return *binding;
  std::unique_ptr<Binding> created = create_binding(*program, signature.name, context, stop);
  const std::scoped_lock lock(mutex_);
  if (const Binding* earlier = find(context)) return *earlier;
  const auto vacant =
      std::ranges::find_if(slots_, [](const Slot& slot) { return slot.binding->context_is_gone->load(); });
  const bool is_new = vacant == slots_.end();
  Slot& slot = is_new ? slots_.emplace_back() : *vacant;
  std::swap(slot.binding, created);
  slot.context_id = context.id;
  if (is_new) {
    slot.next = newest_;
    newest_ = &slot;
  }
  return *slot.binding;
}

}  // namespace detail

using detail::Handles;
using detail::state;

Program Context::build(const Source& source, const CompileOptions& options) const {
  state(*this).keeper->check_open();
  return Handles::make<Program>(std::make_shared<detail::ProgramState>(
      Handles::shared(*this), detail::make_recipe(source, options, state(*this).device), detail::Stop{options.stop}));
}

std::future<Program> Context::build_async(Source source, CompileOptions options) const {
  return std::async(std::launch::async, &Context::build, *this, std::move(source), std::move(options));
}

Kernel Context::compile(const Source& source, const CompileOptions& options) const {
  const detail::Stop stop = detail::Stop{options.stop}.within(options.timeout);
  state(*this).keeper->check_open();
  detail::Recipe recipe = detail::make_recipe(source, options, state(*this).device);
  if (!options.entry.empty()) recipe.source.flags |= TENON_COMPILE_ENTRIES_ONLY;
  auto program = std::make_shared<detail::ProgramState>(Handles::shared(*this), std::move(recipe), stop);
  return Handles::make<Kernel>(std::make_shared<detail::KernelState>(std::move(program), options.entry, stop));
}

std::vector<std::string> Program::kernel_names() const { return detail::names_of(*state(*this).first); }
Language Program::language() const { return static_cast<Language>(state(*this).recipe.source.language); }
const std::string& Program::log() const { return state(*this).first->description.log; }

Kernel Program::kernel(const std::string& name, const std::stop_token& stop) const {
  std::shared_ptr<detail::ProgramState> program = Handles::shared(*this);
  // A template's instance exists only in a build that names it.
  if (name.contains('<') && !std::ranges::contains(kernel_names(), name)) {
    detail::Recipe recipe = program->recipe;
    recipe.source.entries = {name};
    program = std::make_shared<detail::ProgramState>(program->home, std::move(recipe), detail::Stop{stop});
  }
  return Handles::make<Kernel>(std::make_shared<detail::KernelState>(std::move(program), name, detail::Stop{stop}));
}

AnyBuffer Program::variable(const std::string& name, const Context& context) const {
  const tenon_variables_table* table = state(context).device.extensions.variables;
  if (table == nullptr)
    detail::raise(ErrorKind::unsupported, "{} cannot reach a program's variables", context.device().id());
  const auto program = state(*this).build_for(state(context), {})->claim.pin();
  tenon_memory memory = 0;
  std::uint64_t bytes = 0;
  detail::check(table->variable_find(static_cast<tenon_program*>(program.get()), name.c_str(), &memory, &bytes));
  auto region = std::make_shared<detail::Region>(Handles::shared(context), bytes, Access::read_write);
  region->borrow(memory, program);
  return Handles::buffer(std::move(region), {});
}

AnyBuffer Kernel::variable(const std::string& name, const Context& context) const {
  return Handles::make<Program>(state(*this).program).variable(name, context);
}

const Signature& Kernel::signature() const { return state(*this).signature; }
Language Kernel::language() const { return Handles::make<Program>(state(*this).program).language(); }
const std::string& Kernel::log() const { return state(*this).program->first->description.log; }
KernelInfo Kernel::info() const { return state(*this).bind(*state(*this).program->home, {}).info; }

Signature Kernel::signature(const Context& context, const std::stop_token& stop) const {
  return detail::describe(state(*this).bind(state(context), {stop}).signature);
}

KernelInfo Kernel::info(const Context& context, const std::stop_token& stop) const {
  return state(*this).bind(state(context), {stop}).info;
}

}  // namespace tenon
