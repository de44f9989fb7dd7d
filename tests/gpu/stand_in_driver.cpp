// A libcuda.so.1 that runs nothing, for the failures that a real driver will not produce on demand.
#include "stand_in_driver.hpp"

#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <type_traits>

#define EXPORTED extern "C" __attribute__((visibility("default")))

using tenon::test::StandIn;

EXPORTED StandIn tenon_stand_in;
StandIn tenon_stand_in;

namespace {

StandIn& state = tenon_stand_in;

CUresult succeed() { return CUDA_SUCCESS; }

CUresult outcome(std::string_view function) {
  if (function != state.failing || state.failures == 0) return CUDA_SUCCESS;
  --state.failures;
  return state.status;
}

template <class Value>
CUresult give(Value* result, std::type_identity_t<Value> value) {
  *result = value;
  return CUDA_SUCCESS;
}

CUresult make(void** handle, std::string_view function) {
  if (const CUresult status = outcome(function); status != CUDA_SUCCESS) return status;
  ++state.handles;
  return give(handle, std::malloc(1));
}

CUresult destroy(void* handle) {
  --state.handles;
  std::free(handle);
  return CUDA_SUCCESS;
}

CUresult lasting(void** handle) { return give(handle, &state); }

CUresult device_attribute(int* value, CUdevice_attribute name) {
  switch (name) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return give(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return give(value, 0);
    default:
      return give(value, 1024);
  }
}

template <class Function>
void* address(Function function) {
  return reinterpret_cast<void*>(+function);
}

#define MAKES(name) {name, address([](void** handle) { return make(handle, name); })}
#define MAY_FAIL(name) {name, address([] { return outcome(name); })}

// Each ignores its trailing arguments, which the caller passes in registers or clears away itself.
const std::map<std::string_view, void*> functions{
    MAY_FAIL("cuInit"),
    MAY_FAIL("cuLinkAddData"),
    MAY_FAIL("cuLaunchKernelEx"),
    MAY_FAIL("cuStreamQuery"),
    MAY_FAIL("cuEventRecord"),
    MAY_FAIL("cuGraphAddKernelNode"),
    MAY_FAIL("cuGraphLaunch"),
    MAY_FAIL("cuMemcpyHtoDAsync"),
    MAKES("cuStreamCreateWithPriority"),
    MAKES("cuEventCreate"),
    MAKES("cuModuleLoadData"),
    MAKES("cuMemAllocFromPoolAsync"),
    MAKES("cuGraphCreate"),
    MAKES("cuGraphInstantiateWithFlags"),
    {"cuLinkCreate", address([](unsigned, void*, void*, void** link) { return make(link, "cuLinkCreate"); })},
    {"cuStreamDestroy", address(destroy)},
    {"cuEventDestroy", address(destroy)},
    {"cuModuleUnload", address(destroy)},
    {"cuMemFreeAsync", address(destroy)},
    {"cuGraphDestroy", address(destroy)},
    {"cuGraphExecDestroy", address(destroy)},
    {"cuLinkDestroy", address(destroy)},
    {"cuDevicePrimaryCtxRetain", address(lasting)},
    {"cuMemPoolCreate", address(lasting)},
    {"cuModuleGetFunction", address(lasting)},
    {"cuDriverGetVersion", address([](int* version) { return give(version, state.version); })},
    {"cuDeviceGetCount", address([](int* count) { return give(count, 1); })},
    {"cuDeviceGetAttribute", address(device_attribute)},
    {"cuDeviceTotalMem", address([](std::size_t* bytes) { return give(bytes, std::size_t{1} << 30); })},
    {"cuFuncGetAttribute", address([](int* value) { return give(value, 256); })},
    {"cuMemHostAlloc", address([](void** memory, std::size_t bytes) { return give(memory, std::malloc(bytes)); })},
    {"cuLinkComplete", address([](void*, const void** cubin, std::size_t* bytes) {
       *bytes = 4;
       return give(cubin, "\177ELF");
     })}};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names.
EXPORTED CUresult cuDriverGetVersion(int* version) { return give(version, state.version); }

EXPORTED CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t /*flags*/,
                                      CUdriverProcAddressQueryResult* /*symbolStatus*/) {
  const auto found = functions.find(symbol);
  if (cudaVersion > state.version) return give(pfn, nullptr);
  return give(pfn, found != functions.end() ? found->second : address(succeed));
}
// NOLINTEND(readability-identifier-naming)
