// The OpenCL ICD loader: its functions, its statuses and its handles.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <tenon/sdk/error.hpp>
#include <type_traits>
#include <vector>

namespace tenon::opencl {

/// Such as "CL_INVALID_VALUE (-30)".
std::string status_name(cl_int status);

[[noreturn]] void fail(cl_int status, const char* function);

inline void check(cl_int status, const char* function) {
  if (status != CL_SUCCESS) fail(status, function);
}

void* find_function(const char* name);

template <class Pointer>
struct Function {
  explicit Function(const char* symbol) : name(symbol), unchecked(reinterpret_cast<Pointer>(find_function(symbol))) {}

  /// Throws on failure. A function that returns an object gets its last argument, the status, from here.
  auto operator()(auto... arguments) const {
    if constexpr (std::is_invocable_v<Pointer, decltype(arguments)...>) {
      check(unchecked(arguments...), name);
    } else {
      cl_int status = CL_SUCCESS;
      auto* object = unchecked(arguments..., &status);
      check(status, name);
      return object;
    }
  }

  const char* name;
  Pointer unchecked;
};

#define TENON_CL_FUNCTION(member, symbol) \
  Function<decltype(&::symbol)> member { #symbol }

/// Looked up at each use, since a loader for OpenCL 1.2 lacks it.
#define TENON_CL_LATER_FUNCTION(member, symbol) \
  auto member(auto... arguments) const { return Function<decltype(&::symbol)>(#symbol)(arguments...); }

struct Driver {
  TENON_CL_FUNCTION(get_platforms, clGetPlatformIDs);
  TENON_CL_FUNCTION(platform_info, clGetPlatformInfo);
  TENON_CL_FUNCTION(get_devices, clGetDeviceIDs);
  TENON_CL_FUNCTION(device_info, clGetDeviceInfo);

  TENON_CL_FUNCTION(create_context, clCreateContext);
  TENON_CL_FUNCTION(context_info, clGetContextInfo);
  TENON_CL_FUNCTION(retain_context, clRetainContext);
  TENON_CL_FUNCTION(release_context, clReleaseContext);

  TENON_CL_FUNCTION(create_buffer, clCreateBuffer);
  TENON_CL_FUNCTION(create_sub_buffer, clCreateSubBuffer);
  TENON_CL_FUNCTION(memory_info, clGetMemObjectInfo);
  TENON_CL_FUNCTION(retain_memory, clRetainMemObject);
  TENON_CL_FUNCTION(release_memory, clReleaseMemObject);

  TENON_CL_FUNCTION(create_queue, clCreateCommandQueue);
  TENON_CL_LATER_FUNCTION(create_queue_with_properties, clCreateCommandQueueWithProperties)
  TENON_CL_FUNCTION(queue_info, clGetCommandQueueInfo);
  TENON_CL_FUNCTION(retain_queue, clRetainCommandQueue);
  TENON_CL_FUNCTION(release_queue, clReleaseCommandQueue);
  TENON_CL_FUNCTION(flush, clFlush);
  TENON_CL_FUNCTION(finish, clFinish);

  TENON_CL_FUNCTION(write, clEnqueueWriteBuffer);
  TENON_CL_FUNCTION(read, clEnqueueReadBuffer);
  TENON_CL_FUNCTION(copy, clEnqueueCopyBuffer);
  TENON_CL_FUNCTION(write_rectangle, clEnqueueWriteBufferRect);
  TENON_CL_FUNCTION(read_rectangle, clEnqueueReadBufferRect);
  TENON_CL_FUNCTION(copy_rectangle, clEnqueueCopyBufferRect);
  TENON_CL_FUNCTION(fill, clEnqueueFillBuffer);
  TENON_CL_FUNCTION(map, clEnqueueMapBuffer);
  TENON_CL_FUNCTION(unmap, clEnqueueUnmapMemObject);
  TENON_CL_FUNCTION(launch, clEnqueueNDRangeKernel);
  TENON_CL_FUNCTION(marker, clEnqueueMarkerWithWaitList);
  TENON_CL_FUNCTION(barrier, clEnqueueBarrierWithWaitList);

  TENON_CL_FUNCTION(wait_for_events, clWaitForEvents);
  TENON_CL_FUNCTION(event_info, clGetEventInfo);
  TENON_CL_FUNCTION(profiling_info, clGetEventProfilingInfo);
  TENON_CL_FUNCTION(create_user_event, clCreateUserEvent);
  TENON_CL_FUNCTION(complete_user_event, clSetUserEventStatus);
  TENON_CL_FUNCTION(on_event, clSetEventCallback);
  TENON_CL_FUNCTION(retain_event, clRetainEvent);
  TENON_CL_FUNCTION(release_event, clReleaseEvent);

  TENON_CL_FUNCTION(program_from_source, clCreateProgramWithSource);
  TENON_CL_FUNCTION(program_from_binary, clCreateProgramWithBinary);
  TENON_CL_LATER_FUNCTION(program_from_il, clCreateProgramWithIL)
  TENON_CL_FUNCTION(build_program, clBuildProgram);
  TENON_CL_FUNCTION(program_info, clGetProgramInfo);
  TENON_CL_FUNCTION(build_info, clGetProgramBuildInfo);
  TENON_CL_FUNCTION(release_program, clReleaseProgram);

  TENON_CL_FUNCTION(create_kernel, clCreateKernel);
  TENON_CL_FUNCTION(kernel_info, clGetKernelInfo);
  TENON_CL_FUNCTION(argument_info, clGetKernelArgInfo);
  TENON_CL_FUNCTION(group_info, clGetKernelWorkGroupInfo);
  TENON_CL_FUNCTION(set_argument, clSetKernelArg);
  TENON_CL_FUNCTION(release_kernel, clReleaseKernel);
};

/// Loads the library on first use, and keeps it until the process ends.
inline const Driver& cl() {
  static const Driver driver;
  return driver;
}

template <auto Release>
struct Releaser {
  // NOLINTNEXTLINE(bugprone-exception-escape): a handle exists, so the driver is loaded.
  void operator()(auto* handle) const noexcept { (cl().*Release).unchecked(handle); }
};

template <class Native, auto Release>
using Handle = std::unique_ptr<std::remove_pointer_t<Native>, Releaser<Release>>;

using ContextHandle = Handle<cl_context, &Driver::release_context>;
using MemoryHandle = Handle<cl_mem, &Driver::release_memory>;
using QueueHandle = Handle<cl_command_queue, &Driver::release_queue>;
using EventHandle = Handle<cl_event, &Driver::release_event>;
using ProgramHandle = Handle<cl_program, &Driver::release_program>;
using KernelHandle = Handle<cl_kernel, &Driver::release_kernel>;

/// One answer of a clGet...Info function: a fixed-size value, a std::string or a std::vector.
template <class Value>
Value query(const auto& function, auto... subject) {
  Value value{};
  if constexpr (requires { value.resize(0); }) {
    std::size_t bytes = 0;
    function(subject..., 0, nullptr, &bytes);
    if (bytes == 0) return value;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be handles.
    value.resize(bytes / sizeof(typename Value::value_type));
    function(subject..., bytes, static_cast<void*>(value.data()), nullptr);
    if constexpr (std::is_same_v<Value, std::string>) value.erase(value.find_last_not_of(std::string("\0 \n", 3)) + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a handle.
    function(subject..., sizeof(Value), static_cast<void*>(&value), nullptr);
  }
  return value;
}

/// The non-empty items of a list that a driver gives as text.
std::vector<std::string> split(const std::string& list, char separator);

}  // namespace tenon::opencl
