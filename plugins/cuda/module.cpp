#include "module.hpp"

#include "chaining.hpp"

namespace tenon::cuda {

Module::Module(const Context& context, const Compiled& compiled, const std::string& name) : waits_(compiled.waits) {
  const std::string& cubin = compiled.code;
  try {
    handle_ = create<ModuleHandle>(context.get(), cu().load_module, cubin.data());
  } catch (const sdk::Error& error) {
    if (error.code() != TENON_COMPILATION) throw;
    const tenon_device_info& device = context.device.info();
    throw sdk::Error(TENON_COMPILATION, name + " does not load on " + device.architecture + " with " + device.driver +
                                            ": " + error.what());
  }
  const auto calls = [&](const char* function) { return cubin.find(function) != std::string::npos; };
  if (calls("vprintf") || calls("__assertfail")) context.primary.has_output = true;
}

Code Module::find(const std::string& symbol) const {
  const Scope scope(handle_.get_deleter().context);
  auto* const function = cu().function.get<CUfunction>(get(), symbol.c_str());
  CUfunction twin = nullptr;
  const bool has_twin =
      waits_ && cu().function.unchecked(&twin, get(), (releasing_prefix + symbol).c_str()) == CUDA_SUCCESS;
  return {function, has_twin ? twin : function, waits_};
}

}  // namespace tenon::cuda
