// The CUDA driver: its functions, its statuses and its handles.
#pragma once

#include <cudaTypedefs.h>

#include <cstdint>
#include <memory>
#include <string>
#include <tenon/sdk/error.hpp>
#include <type_traits>

namespace tenon::cuda {

/// "12.4" for 12040.
std::string version_text(int version);
/// Tells builds of the driver apart, also those for one version of CUDA.
const std::string& driver_identity();

[[noreturn]] void fail(CUresult status, const char* function);

inline void check(CUresult status, const char* function) {
  if (status != CUDA_SUCCESS) fail(status, function);
}

/// Null if the driver is older than the function.
void* find_function(const char* name, int version);
[[noreturn]] void fail_as_too_old(const char* function, int version);

template <class Pointer>
struct Function {
  Function(const char* symbol, int since)
      : name(symbol), version(since), unchecked(reinterpret_cast<Pointer>(find_function(symbol, since))) {}

  /// Throws on failure.
  void operator()(auto... arguments) const {
    if (unchecked == nullptr) fail_as_too_old(name, version);
    check(unchecked(arguments...), name);
  }

  /// For a function whose first argument is its result.
  template <class Result>
  Result get(auto... arguments) const {
    Result result{};
    (*this)(&result, arguments...);
    return result;
  }

  const char* name;
  int version;
  Pointer unchecked;
};

// Each function is asked for at the version of its type, since later versions change some parameter lists.

#define TENON_CUDA_FUNCTION(member, symbol, since) \
  Function<PFN_##symbol##_v##since> member { #symbol, since }

struct Driver {
  TENON_CUDA_FUNCTION(init, cuInit, 2000);
  TENON_CUDA_FUNCTION(version, cuDriverGetVersion, 2020);
  TENON_CUDA_FUNCTION(error_name, cuGetErrorName, 6000);
  TENON_CUDA_FUNCTION(error_text, cuGetErrorString, 6000);

  TENON_CUDA_FUNCTION(device_count, cuDeviceGetCount, 2000);
  TENON_CUDA_FUNCTION(device, cuDeviceGet, 2000);
  TENON_CUDA_FUNCTION(device_name, cuDeviceGetName, 2000);
  TENON_CUDA_FUNCTION(device_uuid, cuDeviceGetUuid, 11040);
  TENON_CUDA_FUNCTION(device_memory, cuDeviceTotalMem, 3020);
  TENON_CUDA_FUNCTION(device_attribute, cuDeviceGetAttribute, 2000);

  TENON_CUDA_FUNCTION(retain_primary, cuDevicePrimaryCtxRetain, 7000);
  TENON_CUDA_FUNCTION(get_current, cuCtxGetCurrent, 4000);
  TENON_CUDA_FUNCTION(set_current, cuCtxSetCurrent, 4000);
  TENON_CUDA_FUNCTION(push_current, cuCtxPushCurrent, 4000);
  TENON_CUDA_FUNCTION(pop_current, cuCtxPopCurrent, 4000);
  TENON_CUDA_FUNCTION(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010);
  TENON_CUDA_FUNCTION(context_id, cuCtxGetId, 12000);
  TENON_CUDA_FUNCTION(context_resource, cuCtxGetDevResource, 12040);
  TENON_CUDA_FUNCTION(context_record, cuCtxRecordEvent, 12050);
  TENON_CUDA_FUNCTION(context_wait, cuCtxWaitEvent, 12050);
  TENON_CUDA_FUNCTION(context_synchronize, cuCtxSynchronize, 2000);
  TENON_CUDA_FUNCTION(priority_range, cuCtxGetStreamPriorityRange, 5050);
  TENON_CUDA_FUNCTION(get_limit, cuCtxGetLimit, 3010);
  TENON_CUDA_FUNCTION(set_limit, cuCtxSetLimit, 3010);

  TENON_CUDA_FUNCTION(memory_status, cuMemGetInfo, 3020);
  TENON_CUDA_FUNCTION(allocate, cuMemAlloc, 3020);
  TENON_CUDA_FUNCTION(free, cuMemFree, 3020);
  TENON_CUDA_FUNCTION(create_pool, cuMemPoolCreate, 11020);
  TENON_CUDA_FUNCTION(allocate_from_pool, cuMemAllocFromPoolAsync, 11020);
  TENON_CUDA_FUNCTION(free_to_pool, cuMemFreeAsync, 11020);
  TENON_CUDA_FUNCTION(allocate_pinned, cuMemHostAlloc, 2020);
  TENON_CUDA_FUNCTION(free_pinned, cuMemFreeHost, 2000);
  TENON_CUDA_FUNCTION(pinned_address, cuMemHostGetDevicePointer, 3020);
  TENON_CUDA_FUNCTION(pointer_attributes, cuPointerGetAttributes, 7000);

  TENON_CUDA_FUNCTION(create_stream, cuStreamCreateWithPriority, 5050);
  TENON_CUDA_FUNCTION(destroy_stream, cuStreamDestroy, 4000);
  TENON_CUDA_FUNCTION(stream_context, cuStreamGetCtx, 9020);
  TENON_CUDA_FUNCTION(query_stream, cuStreamQuery, 2000);
  TENON_CUDA_FUNCTION(synchronize_stream, cuStreamSynchronize, 2000);
  TENON_CUDA_FUNCTION(capture_status, cuStreamIsCapturing, 10000);
  TENON_CUDA_FUNCTION(write_value, cuStreamWriteValue32, 11070);
  TENON_CUDA_FUNCTION(stream_wait, cuStreamWaitEvent, 3020);

  TENON_CUDA_FUNCTION(write, cuMemcpyHtoDAsync, 3020);
  TENON_CUDA_FUNCTION(read, cuMemcpyDtoHAsync, 3020);
  TENON_CUDA_FUNCTION(copy, cuMemcpyDtoDAsync, 3020);
  TENON_CUDA_FUNCTION(copy_box, cuMemcpy3DAsync, 3020);
  TENON_CUDA_FUNCTION(copy_peer, cuMemcpyPeerAsync, 4000);
  TENON_CUDA_FUNCTION(fill_8, cuMemsetD8Async, 3020);
  TENON_CUDA_FUNCTION(fill_16, cuMemsetD16Async, 3020);
  TENON_CUDA_FUNCTION(fill_32, cuMemsetD32Async, 3020);
  TENON_CUDA_FUNCTION(launch, cuLaunchKernelEx, 11060);
  TENON_CUDA_FUNCTION(launch_on_host, cuLaunchHostFunc, 10000);

  TENON_CUDA_FUNCTION(create_event, cuEventCreate, 2000);
  TENON_CUDA_FUNCTION(destroy_event, cuEventDestroy, 4000);
  TENON_CUDA_FUNCTION(record_event, cuEventRecord, 2000);
  TENON_CUDA_FUNCTION(query_event, cuEventQuery, 2000);
  TENON_CUDA_FUNCTION(synchronize_event, cuEventSynchronize, 2000);
  TENON_CUDA_FUNCTION(elapsed_ms, cuEventElapsedTime, 2000);

  TENON_CUDA_FUNCTION(create_link, cuLinkCreate, 6050);
  TENON_CUDA_FUNCTION(destroy_link, cuLinkDestroy, 5050);
  TENON_CUDA_FUNCTION(add_to_link, cuLinkAddData, 6050);
  TENON_CUDA_FUNCTION(complete_link, cuLinkComplete, 5050);
  TENON_CUDA_FUNCTION(load_module, cuModuleLoadData, 2000);
  TENON_CUDA_FUNCTION(unload_module, cuModuleUnload, 2000);
  TENON_CUDA_FUNCTION(function_count, cuModuleGetFunctionCount, 12040);
  TENON_CUDA_FUNCTION(list_functions, cuModuleEnumerateFunctions, 12040);
  TENON_CUDA_FUNCTION(function, cuModuleGetFunction, 2000);
  TENON_CUDA_FUNCTION(variable, cuModuleGetGlobal, 3020);
  TENON_CUDA_FUNCTION(function_name, cuFuncGetName, 12030);
  TENON_CUDA_FUNCTION(parameter_info, cuFuncGetParamInfo, 12040);
  TENON_CUDA_FUNCTION(function_attribute, cuFuncGetAttribute, 2020);
  TENON_CUDA_FUNCTION(set_function_attribute, cuFuncSetAttribute, 9000);

  TENON_CUDA_FUNCTION(create_graph, cuGraphCreate, 10000);
  TENON_CUDA_FUNCTION(destroy_graph, cuGraphDestroy, 10000);
  TENON_CUDA_FUNCTION(add_launch_node, cuGraphAddKernelNode, 12000);
  TENON_CUDA_FUNCTION(add_copy_node, cuGraphAddMemcpyNode, 10000);
  TENON_CUDA_FUNCTION(add_fill_node, cuGraphAddMemsetNode, 10000);
  TENON_CUDA_FUNCTION(add_edges, cuGraphAddDependencies, 12030);
  TENON_CUDA_FUNCTION(instantiate_graph, cuGraphInstantiateWithFlags, 11040);
  TENON_CUDA_FUNCTION(destroy_executable, cuGraphExecDestroy, 10000);
  TENON_CUDA_FUNCTION(update_launch_node, cuGraphExecKernelNodeSetParams, 12000);
  TENON_CUDA_FUNCTION(update_copy_node, cuGraphExecMemcpyNodeSetParams, 10020);
  TENON_CUDA_FUNCTION(update_fill_node, cuGraphExecMemsetNodeSetParams, 10020);
  TENON_CUDA_FUNCTION(launch_graph, cuGraphLaunch, 10000);
};

/// Loads the library on first use, and keeps it until the process ends.
inline const Driver& cu() {
  static const Driver driver;
  return driver;
}

// NOLINTBEGIN(bugprone-exception-escape): a context exists, so the driver is loaded.

/// Makes a context current for a scope, and leaves the thread's own as it was. It never throws: if the context is
/// unusable, the calls in the scope say why.
class Current {
 public:
  explicit Current(CUcontext context) noexcept {
    CUcontext before = nullptr;
    cu().get_current.unchecked(&before);
    pushed_ = before != context && cu().push_current.unchecked(context) == CUDA_SUCCESS;
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    CUcontext ours = nullptr;
    if (pushed_) cu().pop_current.unchecked(&ours);
  }

 private:
  bool pushed_;
};

/// Current, for all but plain submissions. It also keeps calls that allocate or wait from invalidating a stream capture
/// that another library has under way.
class Scope : Current {
 public:
  explicit Scope(CUcontext context) noexcept : Current(context) { cu().exchange_capture_mode.unchecked(&mode_); }
  ~Scope() { cu().exchange_capture_mode.unchecked(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const noexcept {
    const Scope scope(context);
    (cu().*Destroy).unchecked(handle);
  }

  CUcontext context = nullptr;
};

// NOLINTEND(bugprone-exception-escape)

template <class Native, auto Destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Native>, Destroyer<Destroy>>;

using StreamHandle = Handle<CUstream, &Driver::destroy_stream>;
using EventHandle = Handle<CUevent, &Driver::destroy_event>;
using PinnedHandle = Handle<void*, &Driver::free_pinned>;
using LinkHandle = Handle<CUlinkState, &Driver::destroy_link>;
using ModuleHandle = Handle<CUmodule, &Driver::unload_module>;
using GraphHandle = Handle<CUgraph, &Driver::destroy_graph>;
using ExecutableHandle = Handle<CUgraphExec, &Driver::destroy_executable>;

/// Calls a function whose first argument receives a new handle.
template <class Owner>
Owner create(CUcontext context, const auto& function, auto... arguments) {
  const Scope scope(context);
  return Owner(function.template get<typename Owner::pointer>(arguments...), {context});
}

/// An event that the stream reaches after its work so far.
EventHandle record_event(CUcontext context, CUstream stream, unsigned flags = CU_EVENT_DISABLE_TIMING);

/// What the driver knows of an address. `type` is zero for ordinary host memory.
struct Allocation {
  explicit Allocation(CUdeviceptr address);

  /// From that address on.
  [[nodiscard]] std::uint64_t bytes_after(CUdeviceptr address) const { return type == 0 ? 0 : start + bytes - address; }

  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = 0;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
};

}  // namespace tenon::cuda
