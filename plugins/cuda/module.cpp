#include "module.hpp"

#include "chaining.hpp"

namespace tenon::cuda {
namespace {

std::vector<std::string> list_symbols(CUmodule module) {
  std::vector<CUfunction> functions(cu().function_count.get<unsigned>(module));
  if (!functions.empty()) cu().list_functions(functions.data(), static_cast<unsigned>(functions.size()), module);
  std::vector<std::string> symbols;
  symbols.reserve(functions.size());
  for (CUfunction function : functions) symbols.emplace_back(cu().function_name.get<const char*>(function));
  std::erase_if(symbols, [](const std::string& symbol) { return symbol.starts_with(releasing_prefix); });
  return symbols;
}

ModuleHandle load_cubin(const Context& context, const std::string& cubin, const std::string& name) try {
  return create<ModuleHandle>(context.get(), cu().load_module, cubin.data());
} catch (const sdk::Error& error) {
  if (error.code() != TENON_COMPILATION) throw;
  const tenon_device_info& device = context.device.info();
  throw sdk::Error(TENON_COMPILATION,
                   name + " does not load on " + device.architecture + " with " + device.driver + ": " + error.what());
}

}  // namespace

std::uint32_t attribute_of(CUfunction function, CUfunction_attribute name) {
  return static_cast<std::uint32_t>(cu().function_attribute.get<int>(name, function));
}

Module::Module(const Context& context, const Compiled& compiled, const Symbols& symbols, const std::string& name,
               tenon_stop stop)
    : primary_(context.primary) {
  const std::string& cubin = compiled.code;
  const auto names = [&](const std::string& symbol) { return cubin.contains(symbol); };
  // The driver loads a function when it is first asked for, and all later work then waits for the whole device.
  const auto load = [&] {
    ModuleHandle module = load_cubin(context, cubin, name);
    const auto function = [&](const std::string& symbol) {
      return cu().function.get<CUfunction>(module.get(), symbol.c_str());
    };
    for (const std::string& symbol : symbols ? *symbols : list_symbols(module.get())) {
      const std::string twin = releasing_prefix + symbol;
      kernels_[symbol] = {function(symbol), function(compiled.waits && names(twin + '\0') ? twin : symbol),
                          compiled.waits, compiled.blocks};
    }
    return module;
  };
  primary_.in_lull(stop, [&] {
    if (names("vprintf") || names("__assertfail")) primary_.prepare_output();
    if (compiled.serves_as_spare) primary_.stock_spare_module(load);
    handle_ = load();
  });
}

Module::~Module() {
  if (handle_) primary_.retire(std::move(handle_));
}

bool Module::reserve_stack(const Code& code, tenon_stop stop) const {
  const Scope scope(primary_.context);
  const std::size_t bytes = attribute_of(code.function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  const auto fits = [&] { return bytes <= cu().get_limit.get<std::size_t>(CU_LIMIT_STACK_SIZE); };
  if (fits()) return true;
  primary_.in_lull(stop, [&] {
    if (!fits()) cu().set_limit.unchecked(CU_LIMIT_STACK_SIZE, bytes);
  });
  return fits();
}

}  // namespace tenon::cuda
