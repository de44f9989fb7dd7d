#include "bare_opencl.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <stdexcept>

namespace tenon::bench {
namespace {

using workloads::Values;

cl::NDRange to_range(const Range& range) {
  const auto [x, y, z] = range.sizes;
  return std::array{cl::NDRange(), cl::NDRange(x), cl::NDRange(x, y), cl::NDRange(x, y, z)}.at(range.dimensions);
}

class BareOpenCl final : public workloads::Runner {
 public:
  explicit BareOpenCl(const cl::Device& device) : device_(device), context_(device), queue_(context_, device) {}
  explicit BareOpenCl(const cl::CommandQueue& queue)
      : device_(queue.getInfo<CL_QUEUE_DEVICE>()), context_(queue.getInfo<CL_QUEUE_CONTEXT>()), queue_(queue) {}

  [[nodiscard]] std::string describe() const override {
    return device_.getInfo<CL_DEVICE_NAME>() + ", " +
           cl::Platform(device_.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>() + ' ' +
           device_.getInfo<CL_DRIVER_VERSION>();
  }

  void build(const workloads::Workload& workload) override {
    cl::Program program(context_, workload.source.text);
    program.build();
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    kernel_ = kernels.at(0);
    global_ = to_range(workload.global);
    local_ = to_range(workload.local);
  }

  void upload(const Values& values) override {
    buffers_.assign(values.size(), {});
    for (cl_uint index = 0; index < values.size(); ++index) {
      const workloads::Value& value = values[index];
      if (value.kind == ParameterKind::buffer) {
        buffers_[index] = cl::Buffer(context_, CL_MEM_READ_WRITE, value.bytes.size());
        queue_.enqueueWriteBuffer(buffers_[index], CL_TRUE, 0, value.bytes.size(), value.bytes.data());
        kernel_.setArg(index, buffers_[index]);
      } else if (value.kind == ParameterKind::local) {
        kernel_.setArg(index, cl::Local(value.local_bytes));
      } else {
        kernel_.setArg(index, value.bytes.size(), value.bytes.data());
      }
    }
    finish();
  }

  void launch() override { queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, global_, local_); }
  void finish() override { queue_.finish(); }

  void download(Values& values) override {
    for (std::size_t index = 0; index < values.size(); ++index) {
      auto& bytes = values[index].bytes;
      if (buffers_[index]() != nullptr)
        queue_.enqueueReadBuffer(buffers_[index], CL_TRUE, 0, bytes.size(), bytes.data());
    }
  }

 private:
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::NDRange global_;
  cl::NDRange local_;
  std::vector<cl::Buffer> buffers_;
};

}  // namespace

std::unique_ptr<workloads::Runner> open_bare_opencl(DeviceType type) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(type == DeviceType::gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, &devices);
    if (!devices.empty()) return std::make_unique<BareOpenCl>(devices.front());
  }
  throw std::runtime_error("no OpenCL platform has a " + to_string(type) + " device");
}

std::unique_ptr<workloads::Runner> share_opencl_queue(const Queue& queue) {
  return std::make_unique<BareOpenCl>(cl::CommandQueue(queue.native().as<cl_command_queue>(), true));
}

}  // namespace tenon::bench
