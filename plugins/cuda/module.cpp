#include "module.hpp"

namespace tenon::cuda {

Module::Module(const Context& context, const std::string& cubin, const std::string& name) {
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

CUfunction Module::function(const std::string& symbol) const {
  const Scope scope(handle_.get_deleter().context);
  return cu().function.get<CUfunction>(get(), symbol.c_str());
}

}  // namespace tenon::cuda
