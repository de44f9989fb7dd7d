#include "engine.hpp"

#include <algorithm>

#include "compiler.hpp"

namespace tenon::cuda {
namespace {

std::vector<std::string> list_symbols(CUmodule module) {
  std::vector<CUfunction> functions(cu().function_count.get<unsigned>(module));
  if (!functions.empty()) cu().list_functions(functions.data(), static_cast<unsigned>(functions.size()), module);
  std::vector<std::string> symbols;
  symbols.reserve(functions.size());
  for (CUfunction function : functions) symbols.emplace_back(cu().function_name.get<const char*>(function));
  std::ranges::sort(symbols);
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
std::vector<sdk::Signature> list_kernels(CUmodule module, const std::vector<sdk::Signature>& described) {
  std::vector<sdk::Signature> kernels;
  for (const std::string& symbol : list_symbols(module)) {
    const auto slots = list_slots(cu().function.get<CUfunction>(module, symbol.c_str()));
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
  if (name.find("::") == std::string_view::npos) return std::string(name);
  std::string symbol = "_ZN";
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find("::"));
    symbol.append(std::to_string(part.size())).append(part);
    name.remove_prefix(std::min(name.size(), part.size() + 2));
  }
  return symbol + 'E';
}

}  // namespace

Program::Program(Context& context, const sdk::Source& source, tenon_stop stop)
    : context_(context), from_opencl_c_(source.language == TENON_LANGUAGE_OPENCL_C) {
  sdk::Artifact artifact = compile_to_cubin(context, source, stop);
  const Scope scope(context.get());
  try {
    module_ = create<ModuleHandle>(context.get(), cu().load_module, artifact.code.data());
  } catch (const sdk::Error& error) {
    if (error.code() != TENON_COMPILATION) throw;
    const tenon_device_info& device = context.device.info();
    throw sdk::Error(TENON_COMPILATION, source.name + " does not load on " + device.architecture + " with " +
                                            device.driver + ": " + error.what());
  }
  kernels = from_opencl_c_ ? std::move(artifact.kernels) : list_kernels(module_.get(), artifact.kernels);
  log = std::move(artifact.log);
}

std::unique_ptr<sdk::Kernel> Program::create_kernel(std::size_t index, tenon_stop /*stop*/) {
  const sdk::Signature& signature = kernels.at(index);

  const Scope scope(context_.get());
  return std::make_unique<Kernel>(context_, module_.get(), signature, from_opencl_c_);
}

sdk::Variable Program::find_variable(const std::string& name) const {
  const Scope scope(context_.get());
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  const CUresult status = cu().variable.unchecked(&address, &bytes, module_.get(), mangle_variable(name).c_str());
  if (status == CUDA_ERROR_NOT_FOUND) {
    throw sdk::Error(TENON_INVALID_ARGUMENT, "the program has no __device__ or __constant__ variable '" + name + "'");
  }
  check(status, cu().variable.name);
  return {address, bytes};
}

Kernel::Kernel(const Context& context, CUmodule module, const sdk::Signature& its_signature, bool from_opencl_c)
    : signature(its_signature),
      function(cu().function.get<CUfunction>(module, signature.symbol.c_str())),
      takes_grid(from_opencl_c),
      context_(context) {
  const auto attribute = [&](CUfunction_attribute name) {
    return static_cast<std::uint32_t>(cu().function_attribute.get<int>(name, function));
  };
  const tenon_device_info& device = context.device.info();
  info.max_group_size = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.group_multiple = device.warp_width;
  info.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  info.local_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  info.private_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  info.max_launch_local_bytes = device.local_memory_bytes - std::min(device.local_memory_bytes, info.local_bytes);
}

std::uint64_t Kernel::allow_large_local() const {
  const Scope scope(context_.get());
  const std::uint64_t bytes = context_.device.large_local_bytes() - info.local_bytes;
  cu().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
  return bytes;
}

}  // namespace tenon::cuda
