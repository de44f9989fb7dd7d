#include "stall.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <atomic>
#include <utility>

#include "support/serialized.hpp"

namespace tenon::test {

Stall::Stall(const Queue& queue) {
  skip_if_the_gpu_is_serialized();
  // OpenCL promises no memory that the host and a running kernel share.
  queue.context().device().info().backend == "opencl" ? await_user_event(queue) : launch_spinner(queue);
  queue.flush();
}

Stall::~Stall() {
  release();
  event_.wait();
}

void Stall::release() {
  if (release_) std::exchange(release_, {})();
}

void Stall::await_user_event(const Queue& queue) {
  cl_event gate = clCreateUserEvent(queue.context().native().as<cl_context>(), nullptr);
  queue.await(queue.context().import_event(gate));
  event_ = queue.barrier();
  release_ = [gate] {
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
  };
}

void Stall::launch_spinner(const Queue& queue) {
  const Context context = queue.context();
  kernel_ = context.compile("kernel void spin(global volatile int* open, long polls) { while (!*open && --polls); }");
  flag_ = context.allocate_pinned<int>(1);
  flag_[0] = 0;
  // About half a minute, so that a failing test ends.
  const std::int64_t polls = context.device().info().type == DeviceType::gpu ? 30'000'000 : 60'000'000'000;
  event_ = queue.launch(kernel_, {.global = 1}, context.import_buffer<int>(flag_.data(), 1), polls);
  release_ = [this] { std::atomic_ref<int>(flag_[0]).store(1); };
}

}  // namespace tenon::test
