// Each of Tenon's own extensions that the device offers.
#include <future>

#include "promise.hpp"

namespace tenon::conformance {
namespace {

TENON_PROMISE(Extensions, Views, "a kernel reaches part of a buffer through a view, which leaves the whole alive") {
  const auto& table = extension<tenon_views_table>(TENON_EXTENSION_VIEWS);
  const Runnable add = adder();
  Ints expected(2048);
  const Memory whole = upload(expected);
  Memory view{.bytes = 4};
  check_or_skip(table.view_create(context, whole.handle, 4096, view.bytes, &view.handle));
  launch(queue, {add, line(1), view, 5});
  finish(queue);
  table.view_destroy(context, view.handle);
  expected[1024] = 5;
  EXPECT_TRUE(same(download(whole), expected));
}

TENON_PROMISE(Extensions, MemoryStatus, "free memory is part of the device's memory") {
  std::uint64_t bytes = 0;
  check_or_skip(extension<tenon_memory_status_table>(TENON_EXTENSION_MEMORY_STATUS).free_bytes(device, &bytes));
  EXPECT_GT(bytes, 0U);
  EXPECT_LE(bytes, info.memory_bytes);
}

TENON_PROMISE(Extensions, Timing, "the time between two fences is in nanoseconds, and within the host's") {
  const auto& table = extension<tenon_timing_table>(TENON_EXTENSION_TIMING);
  tenon_queue* timed = make_queue(TENON_QUEUE_TIMED);
  const auto start = std::chrono::steady_clock::now();
  tenon_fence* before = mark(timed);
  occupy(timed);
  tenon_fence* after = mark(timed);
  wait(before);
  wait(after);
  const std::chrono::nanoseconds on_host = std::chrono::steady_clock::now() - start;
  std::uint64_t nanoseconds = 0;
  check_or_skip(table.elapsed_ns(before, after, &nanoseconds));
  EXPECT_GT(nanoseconds, 0U);
  EXPECT_LE(nanoseconds, 2U * on_host.count());
}

TENON_PROMISE(Extensions, Fill, "a fill repeats a pattern of any size over exactly its range, and only borrows it") {
  const auto& table = extension<tenon_fill_table>(TENON_EXTENSION_FILL);
  for (std::size_t size = 1; size <= TENON_MAX_PATTERN_BYTES; size *= 2) {
    Ints expected(160);
    const Memory x = upload(expected);
    Ints& pattern = keep(ascending(TENON_MAX_PATTERN_BYTES / 4, 0x04030201));
    for (std::size_t at = size; at < 4 * size; at += size)
      std::memcpy(reinterpret_cast<char*>(expected.data()) + at, pattern.data(), size);
    occupy(queue, 1);
    check_or_skip(table.queue_fill(queue, x.handle, size, 3 * size, {pattern.data(), size}));
    std::ranges::fill(pattern, -1);
    EXPECT_TRUE(same(download(x), expected)) << "a pattern of " << size << " bytes";
  }
}

TENON_PROMISE(Extensions, Pitched, "a pitched copy moves a box to, within and from the device") {
  const auto& table = extension<tenon_pitched_table>(TENON_EXTENSION_PITCHED);
  const auto copy = [&](const tenon_pitched& to, const tenon_pitched& from) {
    const tenon_pitched_copy box{to, from, 4, 2, 2};
    check_or_skip(table.queue_copy_pitched(queue, &box));
  };
  const Memory packed = upload(Ints(4));
  const Memory spread = upload(Ints(9));
  Ints& back = keep(Ints(5));
  copy({packed.handle, nullptr, 0, 4, 8}, {0, keep(ascending(16)).data(), 4, 12, 36});
  copy({spread.handle, nullptr, 4, 8, 20}, {packed.handle, nullptr, 0, 4, 8});
  copy({0, back.data(), 4, 4, 8}, {spread.handle, nullptr, 4, 8, 20});
  EXPECT_TRUE(same(download(spread), {0, 1, 0, 4, 0, 0, 10, 0, 13}));
  EXPECT_TRUE(same(back, {0, 1, 4, 10, 13}));
  // The memory ends with the box's last row, as it did above.
  copy({spread.handle, nullptr, 4, 8, 20}, {0, keep(ascending(4, 21)).data(), 0, 4, 8});
  EXPECT_TRUE(same(download(spread), {0, 21, 0, 22, 0, 0, 23, 0, 24}));
}

TENON_PROMISE(Extensions, Peer, "a peer copy reads another context's memory") {
  const auto& table = extension<tenon_peer_table>(TENON_EXTENSION_PEER);
  const Memory from = upload({1, 2, 3});
  tenon_context* other = make_context();
  tenon_queue* theirs = make_queue(0, other);
  const Memory to = allocate(8, other);
  write(theirs, to, {0, 0});
  check_or_skip(table.queue_copy_peer(theirs, to.handle, 4, context, from.handle, 8, 4));
  EXPECT_TRUE(same(download(to, theirs), {0, 3}));
}

TENON_PROMISE(Extensions, Pinned, "pinned memory is aligned, serves copies, and is what kernels see at its `memory`") {
  const auto& table = extension<tenon_pinned_table>(TENON_EXTENSION_PINNED);
  void* host = nullptr;
  Memory shared{.bytes = 4};
  check_or_skip(table.pinned_allocate(context, 4, &host, &shared.handle));
  at_end([&table, this, host] { table.pinned_free(context, host, 4); });
  table.pinned_trim(context);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(host) % 128, 0U);
  check(contexts.queue_read(queue, host, upload({7}).handle, 0, 4));
  if (shared.handle != 0) launch(queue, {adder(), line(1), shared, 1});
  finish(queue);
  EXPECT_EQ(*static_cast<int*>(host), shared.handle != 0 ? 8 : 7);
}

TENON_PROMISE(Extensions, Map, "a mapping shows earlier commands' results, and later ones see what the host wrote") {
  const auto& table = extension<tenon_map_table>(TENON_EXTENSION_MAP);
  const Memory x = upload({0, 0, 0});
  occupy(queue);
  write(queue, x, {1, 2, 3});
  void* host = nullptr;
  check_or_skip(table.queue_map(queue, x.handle, 4, 4, TENON_ACCESS_READ | TENON_ACCESS_WRITE, &host));
  finish(queue);
  EXPECT_EQ(std::exchange(*static_cast<int*>(host), 7), 2);
  check(table.queue_unmap(queue, x.handle, host));
  EXPECT_TRUE(same(download(x), {1, 7, 3}));
}

TENON_PROMISE(Extensions, Graphs, "a graph runs its commands in order, and an update changes only later replays") {
  const auto& table = extension<tenon_graphs_table>(TENON_EXTENSION_GRAPHS);
  const Runnable add = adder();
  const Memory x = upload({0, 0, 0});
  const auto command_for = [](const Launch& what) {
    return tenon_command{sizeof(tenon_command), TENON_COMMAND_LAUNCH, &what};
  };
  tenon_graph* graph = nullptr;
  {
    const Launch first(add, line(2), x, 1);
    const std::int32_t hundred = 100;
    const tenon_command fill{sizeof fill, TENON_COMMAND_FILL, nullptr, x.handle, 4, 0, 0, 4, {&hundred, 4}};
    const tenon_command run = command_for(first);
    const tenon_command copy{sizeof copy, TENON_COMMAND_COPY, nullptr, x.handle, 8, x.handle, 4, 4};
    const std::array commands{&fill, &run, &copy};
    check_or_skip(table.graph_create(context, commands.data(), commands.size(), &graph));
  }
  at_end([&table, graph] { table.graph_destroy(graph); });
  EXPECT_TRUE(same(download(x), {0, 0, 0}));
  occupy(queue);
  check_or_skip(table.queue_replay(queue, graph));
  const Launch second(add, line(2), x, 20);
  const tenon_command changed = command_for(second);
  check_or_skip(table.graph_update(graph, 1, &changed));
  check(table.queue_replay(queue, graph));
  EXPECT_TRUE(same(download(x), {21, 120, 120}));
}

TENON_PROMISE(Extensions, InteropMemory, "imported memory is the same bytes, and forgetting it leaves them alive") {
  const auto& table = extension<tenon_interop_table>(TENON_EXTENSION_INTEROP);
  const Memory x = upload({1});
  Memory imported{.bytes = 4};
  check_or_skip(table.memory_import(context, x.handle, 4, &imported.handle));
  write(queue, imported, {2});
  finish(queue);
  table.memory_forget(context, imported.handle);
  EXPECT_TRUE(same(download(x), {2}));
  const tenon_code current = std::async(std::launch::async, [&] { return code_of(table.make_current(context)); }).get();
  EXPECT_TRUE(current == TENON_OK || current == TENON_UNSUPPORTED);
}

TENON_PROMISE(Extensions, InteropHandles, "an exported handle can be imported, and outlives the object made of it") {
  const auto& table = extension<tenon_interop_table>(TENON_EXTENSION_INTEROP);
  tenon_context* twin = nullptr;
  check_or_skip(table.context_import(device, table.context_export(context), &twin));
  EXPECT_EQ(table.context_export(twin), table.context_export(context));
  contexts.context_destroy(twin);

  const Memory x = upload({1});
  tenon_queue* alias = nullptr;
  check_or_skip(table.queue_import(context, table.queue_export(queue), 0, &alias));
  occupy(queue);
  write(queue, x, {2});
  EXPECT_TRUE(same(download(x, alias), {2}));
  contexts.queue_destroy(alias);

  occupy(queue);
  const Ints& found = read(queue, x);
  tenon_fence* end = mark(queue);
  tenon_fence* imported = nullptr;
  check_or_skip(table.fence_import(context, table.fence_export(end), &imported));
  wait(imported);
  EXPECT_TRUE(same(found, {2}));
  contexts.fence_destroy(imported);
  EXPECT_TRUE(is_reached(end));
}

TENON_PROMISE(Extensions, LargeLocal, "after opting in, a kernel can use the larger bound, and its info is unchanged") {
  const auto& table = extension<tenon_large_local_table>(TENON_EXTENSION_LARGE_LOCAL);
  const Runnable reverse = opencl_kernel("reverse");
  const std::uint64_t before = reverse.info->max_launch_local_bytes;
  std::uint64_t bound = 0;
  check_or_skip(table.kernel_allow(reverse.kernel, &bound));
  EXPECT_EQ(reverse.info->max_launch_local_bytes, before);
  ASSERT_GE(bound, before);
  EXPECT_LE(bound, table.device_limit(device));
  const std::uint64_t rest = (bound / TENON_LOCAL_ALIGNMENT - 1) * TENON_LOCAL_ALIGNMENT;
  const Memory x = upload({0, 1});
  launch(queue, {reverse, line(2, 2), x, Local{8}, Local{rest}, static_cast<int>((rest / 4) - 1)});
  EXPECT_TRUE(same(download(x), {3001, 3000}));
}

TENON_PROMISE(Extensions, Variables, "a variable's memory is what kernels see, and an unknown name is refused") {
  const auto& table = extension<tenon_variables_table>(TENON_EXTENSION_VARIABLES);
  const Built built = build({.language = TENON_LANGUAGE_CUDA,
                             .text = "namespace ns { __device__ int total = 5; }\n"
                                     "__global__ void count(int n) { ns::total += n; }",
                             .name = "variables.cu"});
  Memory total;
  check_or_skip(table.variable_find(built.program, "ns::total", &total.handle, &total.bytes));
  launch(queue, {create(built, "count"), line(1), 2});
  EXPECT_TRUE(same(download(total), {7}));
  EXPECT_EQ(code_of(table.variable_find(built.program, "absent", &total.handle, &total.bytes)), TENON_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace tenon::conformance
