// A libcuda.so.1 that runs nothing, for the failures that a real driver will not produce on demand.
#include <cuda.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <type_traits>
#include <utility>

#include "driver_faults.hpp"

TENON_DRIVER_EXPORT tenon::test::DriverFaults tenon_driver_faults;
tenon::test::DriverFaults tenon_driver_faults;

namespace {

tenon::test::DriverFaults& faults = tenon_driver_faults;

template <class Value>
CUresult give(Value* result, std::type_identity_t<Value> value) {
  *result = value;
  return CUDA_SUCCESS;
}

CUresult allocate(void** handle, std::size_t bytes) {
  ++faults.handles;
  return give(handle, std::malloc(bytes));
}

CUresult make(void** handle) { return allocate(handle, 1); }
CUresult lasting(void** handle) { return give(handle, &faults); }
CUresult query() { return faults.is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; }

CUresult destroy(void* handle) {
  --faults.handles;
  std::free(handle);
  return CUDA_SUCCESS;
}

CUresult device_attribute(int* value, CUdevice_attribute name) {
  if (name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, 9);
  return give(value, name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 1024);
}

/// Every function is called as this. Each ignores the arguments that it does not declare, as the ABI allows.
using Function = CUresult (*)(void*, void*, void*, void*);

Function erased(auto function) { return reinterpret_cast<Function>(reinterpret_cast<void (*)()>(+function)); }

/// Any other does nothing.
const std::map<std::string_view, Function> functions{
    {"cuStreamCreateWithPriority", erased(make)},
    {"cuEventCreate", erased(make)},
    {"cuModuleLoadData", erased(make)},
    {"cuMemAllocFromPoolAsync", erased(make)},
    {"cuGraphCreate", erased(make)},
    {"cuGraphInstantiateWithFlags", erased(make)},
    {"cuLinkCreate", erased([](unsigned, void*, void*, void** link) { return make(link); })},
    {"cuMemHostAlloc", erased(allocate)},
    {"cuStreamDestroy", erased(destroy)},
    {"cuEventDestroy", erased(destroy)},
    {"cuModuleUnload", erased(destroy)},
    {"cuMemFreeAsync", erased(destroy)},
    {"cuGraphDestroy", erased(destroy)},
    {"cuGraphExecDestroy", erased(destroy)},
    {"cuLinkDestroy", erased(destroy)},
    {"cuMemFreeHost", erased(destroy)},
    {"cuDevicePrimaryCtxRetain", erased(lasting)},
    {"cuMemPoolCreate", erased(lasting)},
    {"cuModuleGetFunction", erased(lasting)},
    {"cuStreamQuery", erased(query)},
    {"cuEventQuery", erased(query)},
    {"cuDriverGetVersion", erased([](int* version) { return give(version, faults.cuda_version); })},
    {"cuDeviceGetCount", erased([](int* count) { return give(count, 1); })},
    {"cuDeviceGetAttribute", erased(device_attribute)},
    {"cuDeviceTotalMem", erased([](std::size_t* bytes) { return give(bytes, std::size_t{1} << 30); })},
    {"cuCtxGetLimit", erased([](std::size_t* bytes) { return give(bytes, 1024); })},
    {"cuModuleGetFunctionCount", erased([](unsigned* count) { return give(count, 1); })},
    {"cuFuncGetName", erased([](const char** name) { return give(name, "k"); })},
    {"cuFuncGetParamInfo", erased([] { return CUDA_ERROR_INVALID_VALUE; })},
    {"cuFuncGetAttribute", erased([](int* value) { return give(value, 256); })},
    {"cuMemHostGetDevicePointer", erased([](void** address, void* host) { return give(address, host); })},
    {"cuStreamWriteValue32", erased([](void*, std::uint32_t* to, std::uint32_t value) {
       return faults.is_busy ? CUDA_SUCCESS : give(to, value);
     })},
    {"cuLaunchHostFunc", erased([](void*, CUhostFn function, void* user) { return function(user), CUDA_SUCCESS; })},
    {"cuLinkComplete", erased([](void*, const void** cubin, std::size_t* bytes) {
       *bytes = 4;
       return give(cubin, "\177ELF");
     })}};

/// Each function that is asked for gets the next slot.
constexpr std::size_t slot_count = 96;
std::array<std::string, slot_count> names;

CUresult call(const std::string& name, void* first, void* second, void* third, void* fourth) {
  const auto fault = static_cast<CUresult>(faults.status_of(name));
  const auto found = functions.find(name);
  // Nobody can make up for a failure to destroy, so that counts as done.
  if (found == functions.end() || (fault != CUDA_SUCCESS && found->second != erased(destroy))) return fault;
  const CUresult status = found->second(first, second, third, fourth);
  return fault != CUDA_SUCCESS ? fault : status;
}

constexpr auto slots = []<std::size_t... Slot>(std::index_sequence<Slot...>) {
  return std::array<Function, slot_count>{[](auto... arguments) { return call(names[Slot], arguments...); }...};
}(std::make_index_sequence<slot_count>());

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names.
TENON_DRIVER_EXPORT CUresult cuDriverGetVersion(int* version) { return give(version, faults.cuda_version); }

TENON_DRIVER_EXPORT CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t /*flags*/,
                                                 CUdriverProcAddressQueryResult* /*symbolStatus*/) {
  static std::size_t taken = 0;
  if (cudaVersion > faults.cuda_version) return give(pfn, nullptr);
  names.at(taken) = symbol;
  return give(pfn, reinterpret_cast<void*>(slots.at(taken++)));
}
// NOLINTEND(readability-identifier-naming)
