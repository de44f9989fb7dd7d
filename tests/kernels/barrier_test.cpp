// Barriers in every legal kind of control flow, and what lives across them.
#include <gmock/gmock.h>

#include <numeric>

#include "support/support.hpp"

namespace tenon::test {
namespace {

constexpr int groups = 3;

TENON_BACKEND_SUITE(Barriers);

/// Runs `body` in groups of several sizes. It sees `me`, `size`, `shared` and `value`, which starts as the global id,
/// and is the result. `expected` gets the group's first global id, the local id and the size.
void check(const Context& context, const std::string& body, const std::function<int(int, int, int)>& expected) {
  const Kernel kernel = context.compile(R"(
    int pass_left(__local int* shared, int value) {
      int me = get_local_id(0);
      shared[me] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = shared[(me + 1) % get_local_size(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      return value;
    }
    __kernel void k(__global int* out, __local int* shared, int three) {
      int me = get_local_id(0), size = get_local_size(0), value = get_global_id(0);
    )" + body + "\nout[get_global_id(0)] = value; }");
  for (const int size : {1, 5, 16, 48, 250}) {
    const auto out = context.allocate<int>(std::size_t{groups} * size);
    context.default_queue().launch(kernel, {.global = groups * size, .local = size}, out, local_memory<int>(size), 3);
    std::vector<int> wanted(out.size());
    for (int id = 0; id < groups * size; ++id) wanted[id] = expected(id - (id % size), id % size, size);
    EXPECT_EQ(context.default_queue().read(out), wanted) << "local size " << size;
  }
}

TEST_P(Barriers, InALoopInACalledFunction) {
  check(context, "for (int i = 0; i < three; ++i) value = pass_left(shared, value);",
        [](int first, int me, int size) { return first + ((me + 3) % size); });
}

TEST_P(Barriers, InBranchesThatDifferBetweenGroups) {
  if (GetParam() == "opencl") GTEST_SKIP() << "PoCL 5 aborts the process on this kernel";
  check(context, "if (get_group_id(0) % 2) value = pass_left(shared, value); else value = -pass_left(shared, me);",
        [](int first, int me, int size) { return first == size ? first + ((me + 1) % size) : -((me + 1) % size); });
}

TEST_P(Barriers, AfterADivergentLoop) {
  check(context, "value = 0; for (int i = 0; i < me % 7; ++i) value += i * three; value = pass_left(shared, value);",
        [](int, int me, int size) {
          const int trips = (me + 1) % size % 7;
          return trips * (trips - 1) / 2 * 3;
        });
}

TEST_P(Barriers, InALoopWhoseEndOnlyLooksDivergent) {
  check(context, "for (int i = me; i < three * size; i += size) value = pass_left(shared, value);",
        [](int first, int me, int size) { return first + ((me + 3) % size); });
}

TENON_BACKEND_SUITE_ON(CudaBarriers, "cpu", "cuda");

TEST_P(CudaBarriers, CountThreadsThatHaveReturnedAsArrived) {
  // Only a variant may take all threads to be at one barrier.
  const Engine eager(isolated_options({{"backends.cpu.specialize", "always"}}));
  const Context own = eager.context(selector);
  const Kernel kernel = own.compile(R"(__global__ void k(int* out, int first, int last) {
    __shared__ int shared[512];
    const int me = threadIdx.x;
    if (me < first || me > last) return;
    for (int turn = 0; turn < 3; ++turn) {
      shared[me] = out[me] + me;
      __syncthreads();
      out[me] = shared[first + last - me];
      __syncthreads();
    }
  })");
  for (const auto& [first, last] : {std::pair{0, 200}, {300, 511}, {130, 390}}) {
    const auto out = own.upload(std::vector<int>(512));
    own.default_queue().launch(kernel, {.global = 512, .local = 512}, out, first, last);
    std::vector<int> wanted(512);
    for (int me = first; me <= last; ++me) wanted[me] = (2 * (first + last)) - me;
    EXPECT_EQ(own.default_queue().read(out), wanted) << first << " to " << last;
  }
}

TEST_P(Barriers, KeepALargePrivateArray) {
  check(context, R"(int own[2000];
                    for (int i = 0; i < 2000; ++i) own[i] = i * three + me;
                    value = own[pass_left(shared, me) * 7];)",
        [](int, int me, int size) { return ((me + 1) % size * 21) + me; });
}

}  // namespace
}  // namespace tenon::test
