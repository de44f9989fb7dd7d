#include "driver.hpp"

#include <sstream>
#include <tenon/sdk/library.hpp>

namespace tenon::opencl {
namespace {

#ifdef _WIN32
constexpr const char* loader_name = "OpenCL.dll";
#else
constexpr const char* loader_name = "libOpenCL.so.1";
#endif

const sdk::Library& loader() {
  static const sdk::Library& loaded =
      sdk::load_driver(loader_name, "install an OpenCL driver, such as pocl-opencl-icd");
  return loaded;
}

struct Status {
  cl_int value;
  const char* name;
  tenon_code code;
};

#define TENON_CL_STATUS(status, code) \
  Status { status, #status, code }

constexpr Status statuses[] = {TENON_CL_STATUS(CL_DEVICE_NOT_AVAILABLE, TENON_UNAVAILABLE),
                               TENON_CL_STATUS(CL_COMPILER_NOT_AVAILABLE, TENON_UNSUPPORTED),
                               TENON_CL_STATUS(CL_PROFILING_INFO_NOT_AVAILABLE, TENON_UNSUPPORTED),
                               TENON_CL_STATUS(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, TENON_UNSUPPORTED),
                               TENON_CL_STATUS(CL_INVALID_OPERATION, TENON_UNSUPPORTED),
                               TENON_CL_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, TENON_OUT_OF_MEMORY),
                               TENON_CL_STATUS(CL_OUT_OF_RESOURCES, TENON_OUT_OF_MEMORY),
                               TENON_CL_STATUS(CL_OUT_OF_HOST_MEMORY, TENON_OUT_OF_MEMORY),
                               TENON_CL_STATUS(CL_INVALID_BUFFER_SIZE, TENON_OUT_OF_MEMORY),
                               TENON_CL_STATUS(CL_MAP_FAILURE, TENON_OUT_OF_MEMORY),
                               TENON_CL_STATUS(CL_BUILD_PROGRAM_FAILURE, TENON_COMPILATION),
                               TENON_CL_STATUS(CL_INVALID_BUILD_OPTIONS, TENON_COMPILATION),
                               TENON_CL_STATUS(CL_INVALID_BINARY, TENON_COMPILATION),
                               TENON_CL_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, TENON_DEVICE_LOST),
                               TENON_CL_STATUS(CL_MEM_COPY_OVERLAP, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_VALUE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_CONTEXT, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_COMMAND_QUEUE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_MEM_OBJECT, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_EVENT, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_ARG_SIZE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_ARG_VALUE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_WORK_GROUP_SIZE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_WORK_ITEM_SIZE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, TENON_INVALID_ARGUMENT),
                               TENON_CL_STATUS(CL_INVALID_GLOBAL_OFFSET, TENON_INVALID_ARGUMENT)};

Status look_up(cl_int value) {
  for (const Status& status : statuses) {
    if (status.value == value) return status;
  }
  return {value, "OpenCL error", TENON_INTERNAL};
}

}  // namespace

std::string status_name(cl_int status) {
  return std::string(look_up(status).name) + " (" + std::to_string(status) + ")";
}

void fail(cl_int status, const char* function) {
  throw sdk::Error(look_up(status).code, std::string(function) + " failed with " + status_name(status));
}

void* find_function(const char* name) {
  if (!loader().has(name)) {
    throw sdk::Error(TENON_UNSUPPORTED,
                     std::string(loader_name) + " lacks " + name + "; install an ICD loader for OpenCL 2.1 or later");
  }
  return &loader().get<char>(name);
}

std::vector<std::string> split(const std::string& list, char separator) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, separator);) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

}  // namespace tenon::opencl
