#include "bare_cuda.hpp"

#include <nvrtc.h>

#include <tenon/sdk/error.hpp>

#include <format>
#include "support/support.hpp"

namespace tenon::bench {
namespace {

int attribute(CUdevice_attribute name) {
  int value = 0;
  TENON_BARE(cuDeviceGetAttribute)(&value, name, 0);
  return value;
}

std::string compile_cubin(const Source& source) {
  const std::string option = "-arch=sm_" + std::to_string(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                             std::to_string(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  nvrtcProgram program = nullptr;
  TENON_BARE(nvrtcCreateProgram)(&program, source.text.c_str(), source.name.c_str(), 0, nullptr, nullptr);
  // NVRTC has no standard library.
  const std::string headers = "-I" + test::data_path("standard_headers").string();
  const std::array options{option.c_str(), headers.c_str()};
  TENON_BARE(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  std::size_t bytes = 0;
  TENON_BARE(nvrtcGetCUBINSize)(program, &bytes);
  std::string cubin(bytes, '\0');
  TENON_BARE(nvrtcGetCUBIN)(program, cubin.data());
  TENON_BARE(nvrtcDestroyProgram)(&program);
  return cubin;
}

}  // namespace

const sdk::Library& library_of(std::string_view symbol) {
  if (symbol.starts_with("nvrtc"))
    return sdk::load_driver(std::format("libnvrtc.so.{}", CUDA_VERSION / 1000).c_str(), "install NVRTC");
  return sdk::load_driver("libcuda.so.1", "install the NVIDIA driver");
}

BareCuda::BareCuda(const workloads::TenonRunner* lender) : lender_(lender) {
  TENON_BARE(cuInit)(0U);
  TENON_BARE(cuDevicePrimaryCtxRetain)(&context_, 0);
  take_turn([&] { TENON_BARE(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING); });
}

BareCuda::~BareCuda() {
  const sdk::Released<tenon_error> ignored(sdk::guard([&] { take_turn([&] { free_buffers(); }); }));
}

std::string BareCuda::describe() const {
  std::array<char, 256> name{};
  int version = 0;
  TENON_BARE(cuDeviceGetName)(name.data(), static_cast<int>(name.size()), 0);
  TENON_BARE(cuDriverGetVersion)(&version);
  return name.data() +
         (", driver for CUDA " + std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10));
}

void BareCuda::take_turn(const std::function<void()>& turn) {
  TENON_BARE(cuCtxSetCurrent)(context_);
  turn();
  TENON_BARE(cuCtxSetCurrent)(nullptr);
}

void BareCuda::build(const workloads::Workload& workload) {
  CUmodule module = nullptr;
  TENON_BARE(cuModuleLoadData)(&module, compile_cubin(workload.source).data());
  TENON_BARE(cuModuleGetFunction)(&function_, module, workload.name.c_str());
  for (unsigned axis = 0; axis < 3; ++axis) {
    const bool is_used = axis < workload.global.dimensions;
    threads_[axis] = is_used ? workload.local.sizes[axis] : 1;
    blocks_[axis] = is_used ? workload.global.sizes[axis] / threads_[axis] : 1;
  }
}

void BareCuda::free_buffers() {
  for (const CUdeviceptr buffer : std::exchange(buffers_, {})) {
    if (lender_ == nullptr) TENON_BARE(cuMemFree)(buffer);
  }
}

void BareCuda::upload(const workloads::Values& values) {
  free_buffers();
  buffers_.resize(values.size());
  scalars_.resize(values.size());
  arguments_.resize(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto& bytes = values[index].bytes;
    if (values[index].kind == ParameterKind::buffer) {
      if (lender_ != nullptr) {
        buffers_[index] = lender_->buffers().at(index).native().as<CUdeviceptr>();
      } else {
        TENON_BARE(cuMemAlloc)(&buffers_[index], bytes.size());
      }
      TENON_BARE(cuMemcpyHtoDAsync)(buffers_[index], bytes.data(), bytes.size(), stream_);
      arguments_[index] = &buffers_[index];
    } else {
      arguments_[index] = (scalars_[index] = bytes).data();
    }
  }
  finish();
}

void BareCuda::launch() {
  TENON_BARE(cuLaunchKernel)(function_, blocks_[0], blocks_[1], blocks_[2], threads_[0], threads_[1], threads_[2], 0U,
                             stream_, arguments_.data(), nullptr);
}

void BareCuda::download(workloads::Values& values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    auto& bytes = values[index].bytes;
    if (buffers_[index] != 0) TENON_BARE(cuMemcpyDtoH)(bytes.data(), buffers_[index], bytes.size());
  }
}

}  // namespace tenon::bench
