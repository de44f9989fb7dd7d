#include "engine.hpp"

#include <algorithm>
#include <bit>
#include <tenon/sdk/grid.hpp>

#include "compiler.hpp"

namespace tenon::cuda {
namespace {

/// The compiler's own list, since a driver older than CUDA 12.4 has none.
Module::Symbols known_symbols(const sdk::Source& source, const Compiled& compiled) {
  if (source.language != TENON_LANGUAGE_OPENCL_C) return std::nullopt;
  std::vector<std::string> symbols;
  for (const sdk::Signature& kernel : compiled.kernels) {
    if (kernel.refusal.empty()) symbols.push_back(kernel.symbol);
  }
  return symbols;
}

std::vector<sdk::Parameter> list_slots(CUfunction function) {
  std::vector<sdk::Parameter> slots;
  for (std::size_t offset = 0, size = 0;;) {
    const CUresult status = cu().parameter_info.unchecked(function, slots.size(), &offset, &size);
    if (status == CUDA_ERROR_INVALID_VALUE) return slots;
    check(status, cu().parameter_info.name);
    slots.push_back({.kind = TENON_PARAMETER_UNTYPED,
                     .type_name = std::to_string(size) + " bytes",
                     .offset = static_cast<std::uint32_t>(offset),
                     .size = static_cast<std::uint32_t>(size)});
  }
}

/// Puts the parameters in the driver's slots, or takes the slots alone if the two do not agree.
sdk::Signature lay_out(sdk::Signature signature, const std::vector<sdk::Parameter>& slots) {
  if (!std::ranges::equal(signature.parameters, slots, {}, &sdk::Parameter::size, &sdk::Parameter::size))
    signature.parameters = slots;
  for (std::size_t index = 0; index < slots.size(); ++index) signature.parameters[index].offset = slots[index].offset;
  if (!slots.empty()) signature.argument_bytes = slots.back().offset + slots.back().size;
  return signature;
}

/// The module's kernels, with what `described` knows of them.
std::vector<sdk::Signature> list_kernels(const Module& module, const std::vector<sdk::Signature>& described) {
  std::vector<sdk::Signature> kernels;
  for (const auto& [symbol, code] : module.kernels()) {
    const auto slots = list_slots(code.function);
    const std::size_t before = kernels.size();
    for (const sdk::Signature& signature : described) {
      if (signature.symbol == symbol) kernels.push_back(lay_out(signature, slots));
    }
    if (kernels.size() == before) kernels.push_back(lay_out({.name = symbol, .symbol = symbol}, slots));
  }
  return kernels;
}

/// The symbol of a variable: "_ZN2ns5tableE" for "ns::table". One outside any namespace keeps its name.
std::string mangle_variable(std::string_view name) {
  if (name.starts_with("::")) name.remove_prefix(2);
  if (!name.contains("::")) return std::string(name);
  std::string symbol = "_ZN";
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find("::"));
    symbol.append(std::to_string(part.size())).append(part);
    name.remove_prefix(std::min(name.size(), part.size() + 2));
  }
  return symbol + 'E';
}

/// Smaller blocks start too slowly to fill a GPU.
constexpr std::uint32_t full_block = 256;
/// Work-items that read so much mostly read what their neighbours do, and only those of one block share a cache.
constexpr std::size_t many_loads = 16;
/// A variant whose blocks run several groups must still fill each multiprocessor.
constexpr std::uint64_t resident_threads = 2048;

}  // namespace

Program::Program(Context& its_context, const sdk::Source& source, tenon_stop stop)
    : Program(its_context, source, compile_to_cubin(its_context, source, stop), stop) {}

Program::Program(Context& its_context, const sdk::Source& source, Compiled compiled, tenon_stop stop)
    : context(its_context),
      from_opencl_c(source.language == TENON_LANGUAGE_OPENCL_C),
      intermediate(sdk::intermediate_source(source, source.optimization > 0 ? std::move(compiled.intermediate) : "")),
      global_loads(std::move(compiled.global_loads)),
      module(context, compiled, known_symbols(source, compiled), source.name, stop) {
  const Scope scope(context.get());
  kernels = from_opencl_c ? std::move(compiled.kernels) : list_kernels(module, compiled.kernels);
  log = std::move(compiled.log);
}

std::unique_ptr<sdk::Kernel> Program::create_kernel(std::size_t index, tenon_stop stop) {
  const sdk::Signature& signature = kernels.at(index);
  // Where the stacks do not fit, a launch says so.
  std::ignore = module.reserve_stack(module.find(signature.symbol), stop);
  return std::make_unique<Kernel>(*this, signature);
}

sdk::Variable Program::find_variable(const std::string& name) const {
  const Scope scope(context.get());
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  const CUresult status = cu().variable.unchecked(&address, &bytes, module.get(), mangle_variable(name).c_str());
  if (status == CUDA_ERROR_NOT_FOUND) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the program has no __device__ or __constant__ variable '" + name + "'");
  }
  check(status, cu().variable.name);
  return {address, bytes};
}

Kernel::Kernel(const Program& its_program, const sdk::Signature& its_signature)
    : program(its_program),
      signature(its_signature),
      multiprocessors_(program.context.device.info().compute_units),
      reads_much_(program.from_opencl_c && program.global_loads.at(signature.symbol) >= many_loads),
      general_(program.module.find(signature.symbol)),
      variants_(program.context.device.host, signature,
                {.kind = TENON_TARGET_PTX,
                 .architecture = program.context.device.info().architecture,
                 .kernel = signature.name,
                 .variant = sdk::every_promise},
                program.intermediate.text.empty() ? sdk::Specialize::never : program.context.device.specialize,
                [this](const sdk::Target& target, tenon_stop stop) { return build(target, stop); }) {
  const Scope scope(program.context.get());
  const tenon_device_info& device = program.context.device.info();
  info.max_group_size = attribute_of(general_.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.group_multiple = device.warp_width;
  info.registers = attribute_of(general_.function, CU_FUNC_ATTRIBUTE_NUM_REGS);
  info.local_bytes = attribute_of(general_.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  info.private_bytes = attribute_of(general_.function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  info.max_launch_local_bytes = device.local_memory_bytes - std::min(device.local_memory_bytes, info.local_bytes);
}

Kernel::Variant Kernel::build(sdk::Target target, tenon_stop stop) const {
  const Context& context = program.context;
  const std::uint64_t items = target.global[0] * target.global[1] * target.global[2];
  target.form =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(items / multiprocessors_ / resident_threads, UINT8_MAX));
  const Compiled compiled = compile_variant(context, program.intermediate, target, stop);
  // Nobody asked for this load, so it must not hold up another library's launches behind a kernel that waits for them.
  if (context.device.specialize == sdk::Specialize::background) {
    context.primary.lulls.await_submitted_work(stop);
    context.device.errands.run(stop, "the wait", [&primary = context.primary] { primary.outlast_all_work(); });
  }
  Module module(context, compiled, std::vector{signature.symbol}, program.intermediate.name, stop);
  const Code code = module.find(signature.symbol);
  if (!module.reserve_stack(code, stop)) throw sdk::Error(TENON_OUT_OF_MEMORY, "the variant's stacks do not fit");
  if (has_large_local_) allow_large_local(code);
  return {std::move(module), code};
}

std::uint64_t Kernel::allow_large_local() {
  has_large_local_ = true;
  return allow_large_local(general_);
}

std::uint64_t Kernel::allow_large_local(const Code& code) const {
  const Scope scope(program.context.get());
  const std::uint64_t bytes =
      program.context.device.large_local_bytes() - attribute_of(code.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  for (CUfunction function : {code.function, code.releasing})
    cu().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
  return bytes;
}

void Kernel::choose_local(tenon_grid& grid) const {
  const std::uint64_t all = grid.global[0] * grid.global[1] * grid.global[2];
  // A flat grid has no rows to share a cache by, so its blocks grow instead, if there are still enough to even out.
  const bool grows = reads_much_ && grid.local[0] == 0 && all == grid.global[0] &&
                     all / multiprocessors_ >= std::uint64_t{32} * full_block;
  std::uint32_t items = std::min(grows ? 2 * full_block : full_block, info.max_group_size);
  if (signature.ungrouped() && all > full_block && all < std::uint64_t{multiprocessors_} * items) {
    // A small launch should reach every multiprocessor.
    items = std::clamp<std::uint32_t>(std::bit_floor(all / multiprocessors_), std::min(64U, items), items);
  } else if (grid.local[0] * grid.local[1] * grid.local[2] >= items) {
    return;
  }
  // Up to 8 rows of whole warps, so that neighbours in y share a cache too. A narrower width that was asked for stays.
  const auto rows = static_cast<std::uint32_t>(std::min<std::uint64_t>(grid.global[1], 8));
  const bool is_narrow = rows > 1 && grid.local[0] > 1 && grid.local[0] < 32;
  const std::uint32_t width = is_narrow ? grid.local[0] : std::max(32U, items / rows / 32 * 32);
  sdk::choose_local(grid, items, {width, items, 64}, signature.ungrouped());
}

sdk::LaunchView Kernel::prepare(const tenon_launch& launch) const {
  sdk::LaunchView view{launch, 0};
  if (view.grid.local[0] == 0 || signature.ungrouped()) choose_local(view.grid);
  if (program.from_opencl_c) view.promises = sdk::find_promises(signature, view);
  return view;
}

Code Kernel::choose(const sdk::LaunchView& launch) {
  const Variant* variant = variants_.find(launch);
  if (variant == nullptr && variants_.is_open()) {
    variants_.expect(launch);
    // Timing the device would cost more than it tells. A launch that was waited for took at most until the next one.
    const auto now = std::chrono::steady_clock::now();
    variants_.spend(launch, std::min<std::chrono::nanoseconds>(now - last_general_launch_.exchange(now),
                                                               std::chrono::milliseconds(1)));
    variant = variants_.find(launch);
  }
  return variant != nullptr ? variant->code : general_;
}

}  // namespace tenon::cuda
