// A layer of the OpenCL loader that makes the real driver's calls fail on demand, and counts its objects.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <tuple>
#include <type_traits>

#include "driver_faults.hpp"

TENON_DRIVER_EXPORT tenon::test::DriverFaults tenon_driver_faults;
tenon::test::DriverFaults tenon_driver_faults;

namespace {

cl_icd_dispatch layer;

/// `Handles` is what a call that succeeds adds to their count, unless it is a command, which may make an event.
template <auto Member, int Handles, class Result, class... Arguments>
void hook(Result (*real)(Arguments...), const char* its_name) {
  static const auto next = real;
  static const char* const name = its_name;
  layer.*Member = [](Arguments... arguments) -> Result {
    // Nobody can make up for a failure to release.
    const cl_int fault = Handles < 0 ? CL_SUCCESS : tenon_driver_faults.status_of(name);
    if constexpr (std::is_pointer_v<Result>) {
      cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
      if (status != nullptr) *status = fault;
      const Result object = fault == CL_SUCCESS ? next(arguments...) : nullptr;
      if (object != nullptr) tenon_driver_faults.handles += Handles;
      return object;
    } else {
      const cl_int status = fault == CL_SUCCESS ? next(arguments...) : fault;
      const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
      int made = Handles;
      if constexpr (std::is_same_v<decltype(last), cl_event* const>) made = last == nullptr ? 0 : 1;
      if (status == CL_SUCCESS) tenon_driver_faults.handles += made;
      return status;
    }
  };
}

#define HOOK(function, handles) hook<&cl_icd_dispatch::function, handles>(layer.function, #function)

void hook_all() {
  HOOK(clGetPlatformInfo, 0), HOOK(clGetDeviceIDs, 0), HOOK(clGetDeviceInfo, 0);
  HOOK(clCreateContext, 1), HOOK(clRetainContext, 1), HOOK(clReleaseContext, -1);
  HOOK(clCreateBuffer, 1), HOOK(clCreateSubBuffer, 1), HOOK(clGetMemObjectInfo, 0), HOOK(clReleaseMemObject, -1);
  HOOK(clCreateCommandQueue, 1), HOOK(clFlush, 0), HOOK(clFinish, 0), HOOK(clReleaseCommandQueue, -1);
  HOOK(clEnqueueWriteBuffer, 0), HOOK(clEnqueueReadBuffer, 0), HOOK(clEnqueueCopyBuffer, 0);
  HOOK(clEnqueueCopyBufferRect, 0), HOOK(clEnqueueFillBuffer, 0), HOOK(clEnqueueMapBuffer, 0);
  HOOK(clEnqueueUnmapMemObject, 0), HOOK(clEnqueueNDRangeKernel, 0), HOOK(clEnqueueBarrierWithWaitList, 0);
  HOOK(clEnqueueMarkerWithWaitList, 0), HOOK(clWaitForEvents, 0), HOOK(clGetEventInfo, 0);
  HOOK(clGetEventProfilingInfo, 0), HOOK(clRetainEvent, 1), HOOK(clReleaseEvent, -1);
  HOOK(clCreateUserEvent, 1), HOOK(clSetEventCallback, 0);
  HOOK(clCreateProgramWithSource, 1), HOOK(clCreateProgramWithBinary, 1), HOOK(clBuildProgram, 0);
  HOOK(clGetProgramInfo, 0), HOOK(clGetProgramBuildInfo, 0), HOOK(clReleaseProgram, -1);
  HOOK(clCreateCommandQueueWithProperties, 1), HOOK(clCreateProgramWithIL, 1);
  HOOK(clRetainMemObject, 1), HOOK(clRetainCommandQueue, 1), HOOK(clRetainEvent, 1);
  HOOK(clCreateKernel, 1), HOOK(clGetKernelInfo, 0), HOOK(clGetKernelArgInfo, 0);
  HOOK(clGetKernelWorkGroupInfo, 0), HOOK(clSetKernelArg, 0), HOOK(clReleaseKernel, -1);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader's names.
TENON_DRIVER_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t /*param_value_size*/, void* param_value,
                                          std::size_t* /*param_value_size_ret*/) {
  if (param_name != CL_LAYER_API_VERSION || param_value == nullptr) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(param_value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

TENON_DRIVER_EXPORT cl_int clInitLayer(cl_uint /*num_entries*/, const cl_icd_dispatch* target_dispatch,
                                       cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  layer = *target_dispatch;
  hook_all();
  *num_entries_ret = sizeof layer / sizeof(void*);
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
