#include "pocl_oracle.hpp"

#include <CL/cl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "random_kernel.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

/// Kernels in one program and one process. Much of PoCL's time goes into linking a program with its built-ins.
constexpr std::size_t batch_size = 25;
constexpr unsigned patience_seconds = 30;

cl_device_id pocl_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : std::span(platforms).first(count)) {
    std::array<char, 256> name{};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string_view(name.data()) != "Portable Computing Language") continue;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  }
  return device;
}

std::size_t run_kernel(cl_context context, cl_command_queue queue, cl_kernel kernel, const RandomKernel& random) {
  std::array contents{std::vector<std::uint32_t>(random.output_size),
                      std::vector<std::uint32_t>(RandomKernel::totals_size), RandomKernel::input()};
  std::array<cl_mem, 3> buffers{};
  for (cl_uint index = 0; index < buffers.size(); ++index) {
    buffers[index] =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, contents[index].size() * 4, contents[index].data(), nullptr);
    clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffers[index]));
  }
  clSetKernelArg(kernel, 3, 4, &random.first);
  clSetKernelArg(kernel, 4, 4, &random.second);
  const LaunchOptions& launch = random.launch;
  if (clEnqueueNDRangeKernel(
          queue, kernel, launch.global.dimensions, launch.offset.dimensions != 0 ? launch.offset.sizes.data() : nullptr,
          launch.global.sizes.data(), launch.local.dimensions != 0 ? launch.local.sizes.data() : nullptr, 0, nullptr,
          nullptr) != CL_SUCCESS) {
    _exit(1);
  }
  for (const int index : {0, 1}) {
    clEnqueueReadBuffer(queue, buffers[index], CL_TRUE, 0, contents[index].size() * 4, contents[index].data(), 0,
                        nullptr, nullptr);
  }
  return RandomKernel::digest(contents[0], contents[1]);
}

struct Progress {
  std::size_t finished = 0;
  std::array<std::size_t, batch_size> digests{};
};

/// The process ends with the batch, which frees everything.
[[noreturn]] void run_batch(std::span<const std::uint32_t> seeds, Progress& progress) {
  alarm(patience_seconds);
  std::string source;
  for (const std::uint32_t seed : seeds) {
    for (const std::string name : {"random", "at"})
      source.append("#define ").append(name).append(" ").append(name).append(std::to_string(seed)).append("\n");
    source += random_kernel(seed).source;
  }
  const char* text = source.c_str();
  cl_device_id device = pocl_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (clBuildProgram(program, 1, &device, "-w -cl-opt-disable", nullptr, nullptr) != CL_SUCCESS) _exit(1);
  for (const std::uint32_t seed : seeds) {
    alarm(patience_seconds);
    cl_kernel kernel = clCreateKernel(program, ("random" + std::to_string(seed)).c_str(), nullptr);
    progress.digests.at(progress.finished) = run_kernel(context, queue, kernel, random_kernel(seed));
    ++progress.finished;
  }
  _exit(0);
}

}  // namespace

std::vector<std::optional<std::size_t>> digests_on_pocl(std::span<const std::uint32_t> seeds, PoclMethod method) {
  const ScopedVariable chosen("POCL_WORK_GROUP_METHOD", method == PoclMethod::loops ? "loopvec" : "cbs");
  const auto unmap = [](Progress* memory) { munmap(memory, sizeof(Progress)); };
  const std::unique_ptr<Progress, decltype(unmap)> progress(static_cast<Progress*>(
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)));
  std::vector<std::optional<std::size_t>> digests;
  while (digests.size() < seeds.size()) {
    const auto batch = seeds.subspan(digests.size(), std::min(batch_size, seeds.size() - digests.size()));
    const TemporaryDirectory cache;
    const ScopedVariable folder("POCL_CACHE_DIR", cache.path());
    *progress = {};
    const pid_t child = fork();
    if (child == 0) run_batch(batch, *progress);
    waitpid(child, nullptr, 0);
    digests.insert(digests.end(), progress->digests.begin(), progress->digests.begin() + progress->finished);
    if (progress->finished < batch.size()) digests.emplace_back();
  }
  return digests;
}

}  // namespace tenon::test
