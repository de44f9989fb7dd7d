// Finds and loads NVRTC, and checks its statuses.
#pragma once

#include <nvrtc.h>

#include <filesystem>
#include <string>
#include <vector>

#include "libraries.hpp"

namespace tenon::cuda {

#define TENON_NVRTC_FUNCTION(member, symbol) decltype(&::symbol) member = &library_.get<decltype(::symbol)>(#symbol)

class NvrtcLibrary {
  sdk::Library library_;
  sdk::Library builtins_;

 public:
  /// The one at `path`, or if that is empty the newest one whose code a driver of `driver_version` runs. It stays
  /// loaded until the process ends.
  static const NvrtcLibrary& find(const std::string& path, int driver_version);

  explicit NvrtcLibrary(sdk::Library library);

  void check(nvrtcResult status) const;
  [[nodiscard]] std::string version() const { return std::to_string(major) + '.' + std::to_string(minor); }

  TENON_NVRTC_FUNCTION(get_version, nvrtcVersion);
  TENON_NVRTC_FUNCTION(error_text, nvrtcGetErrorString);
  TENON_NVRTC_FUNCTION(count_architectures, nvrtcGetNumSupportedArchs);
  TENON_NVRTC_FUNCTION(list_architectures, nvrtcGetSupportedArchs);
  TENON_NVRTC_FUNCTION(create, nvrtcCreateProgram);
  TENON_NVRTC_FUNCTION(destroy, nvrtcDestroyProgram);
  TENON_NVRTC_FUNCTION(add_expression, nvrtcAddNameExpression);
  TENON_NVRTC_FUNCTION(lowered_name, nvrtcGetLoweredName);
  TENON_NVRTC_FUNCTION(compile, nvrtcCompileProgram);
  TENON_NVRTC_FUNCTION(log_size, nvrtcGetProgramLogSize);
  TENON_NVRTC_FUNCTION(log, nvrtcGetProgramLog);
  TENON_NVRTC_FUNCTION(ptx_size, nvrtcGetPTXSize);
  TENON_NVRTC_FUNCTION(ptx, nvrtcGetPTX);
  TENON_NVRTC_FUNCTION(cubin_size, nvrtcGetCUBINSize);
  TENON_NVRTC_FUNCTION(cubin, nvrtcGetCUBIN);
  /// Null before CUDA 12.8.
  decltype(&nvrtcSetFlowCallback) set_flow_callback =
      library_.has("nvrtcSetFlowCallback") ? &library_.get<decltype(nvrtcSetFlowCallback)>("nvrtcSetFlowCallback")
                                           : nullptr;

  int major = 0;
  int minor = 0;
  std::string identity = file_identity(library_);
  std::filesystem::path include_folder;
  std::vector<int> architectures;
};

}  // namespace tenon::cuda
