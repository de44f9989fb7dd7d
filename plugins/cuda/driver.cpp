#include "driver.hpp"
#include "libraries.hpp"

#include <array>

namespace tenon::cuda {
namespace {

#ifdef _WIN32
constexpr const char* library_name = "nvcuda.dll";
#else
constexpr const char* library_name = "libcuda.so.1";
#endif

const sdk::Library& library() {
  static const sdk::Library& loaded = sdk::load_driver(library_name, "install the NVIDIA driver");
  return loaded;
}

std::string installed_version() {
  int version = 0;
  library().get<std::remove_pointer_t<PFN_cuDriverGetVersion_v2020>>("cuDriverGetVersion")(&version);
  return version_text(version);
}

tenon_code classify(CUresult status) {
  switch (status) {
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return TENON_INVALID_ARGUMENT;
    case CUDA_ERROR_OUT_OF_MEMORY:
      return TENON_OUT_OF_MEMORY;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return TENON_UNAVAILABLE;
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
      return TENON_UNSUPPORTED;
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return TENON_COMPILATION;
    // The driver answers every later call in the context with the same status, so all report the first cause.
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return TENON_DEVICE_LOST;
    default:
      return TENON_INTERNAL;
  }
}

}  // namespace

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

const std::string& driver_identity() {
  static const std::string& identity = *new std::string(file_identity(library()));
  return identity;
}

void fail(CUresult status, const char* function) {
  const char* name = nullptr;
  const char* text = nullptr;
  cu().error_name.unchecked(status, &name);
  cu().error_text.unchecked(status, &text);
  const std::string cause = name == nullptr || text == nullptr ? "CUDA error " + std::to_string(status)
                                                               : std::string(text) + " (" + name + ")";
  const tenon_code code = classify(status);
  throw sdk::Error(code,
                   code == TENON_DEVICE_LOST ? "device lost: " + cause : std::string(function) + " failed: " + cause);
}

void* find_function(const char* name, int version) {
  constexpr const char* finder = "cuGetProcAddress_v2";
  if (!library().has(finder)) fail_as_too_old("Tenon", 12000);
  void* address = nullptr;
  library().get<std::remove_pointer_t<PFN_cuGetProcAddress_v12000>>(finder)(name, &address, version,
                                                                            CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return address;
}

void fail_as_too_old(const char* function, int version) {
  throw sdk::Error(TENON_UNSUPPORTED, std::string(function) + " needs an NVIDIA driver for CUDA " +
                                          version_text(version) + " or later, and this one is for CUDA " +
                                          installed_version());
}

EventHandle record_event(CUcontext context, CUstream stream, unsigned flags) {
  const Current current(context);
  auto event = create<EventHandle>(context, cu().create_event, flags);
  cu().record_event(event.get(), stream);
  return event;
}

Allocation::Allocation(CUdeviceptr address) {
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values{&type, &managed, &ordinal, &start, &bytes};
  cu().pointer_attributes(static_cast<unsigned>(names.size()), names.data(), values.data(), address);
}

}  // namespace tenon::cuda
