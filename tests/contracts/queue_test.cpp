// Queues and events: order, waiting, cancellation, timing and tracing.
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(QueueContract);

TEST_P(QueueContract, LaunchesInOneToThreeDimensions) {
  const Kernel kernel = compile(R"(kernel void k(global int* x) {
    size_t at = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
    x[at] = at + 1000 * get_work_dim(); })");
  const auto x = context.allocate<int>(210);
  const std::pair<Range, Range> shapes[] = {{210, {}}, {{14, 15}, {}}, {{5, 6, 7}, {}}, {{5, 6, 7}, {5, 2, 1}}};
  for (const auto& [global, local] : shapes) {
    queue.fill(x, -1);
    queue.launch(kernel, {.global = global, .local = local}, x);
    Ints expected(210);
    std::iota(expected.begin(), expected.end(), 1000 * global.dimensions);
    EXPECT_EQ(queue.read(x), expected);
  }
}

TEST_P(QueueContract, EveryKindOfQueueKeepsTheOrderAskedFor) {
  const Kernel append = compile(append_source);
  for (const QueueOptions& options : std::vector<QueueOptions>{
           {.profiling = true}, {.priority = Priority::high}, {.priority = Priority::low}, {.out_of_order = true}}) {
    const Queue own = context.create_queue(options);
    EXPECT_EQ(own.options().priority, options.priority);
    const auto x = context.upload(Ints{0});
    own.await(own.launch(append, {.global = 1}, x, 1));
    own.launch(append, {.global = 1}, x, 2);
    own.barrier();
    own.launch(append, {.global = 1}, x, 3);
    own.flush();
    own.finish();
    EXPECT_THAT(queue.read(x), ElementsAre(123));
  }
}

TEST_P(QueueContract, CopiesOverlapAnotherQueuesWorkUnlessAnEventOrdersThem) {
  const auto x = context.upload(Ints{0});
  const auto pinned = context.allocate_pinned<int>(1);
  const Queue copier = context.create_queue();
  Stall stall(queue);
  copier.write(x, Ints{7});
  copier.read_async(pinned, x).wait();
  EXPECT_EQ(pinned[0], 7);

  const Event filled = queue.fill(x, 8);
  copier.await(filled);
  const std::array events{filled, copier.read_async(pinned, x)};
  EXPECT_FALSE(events[1].wait_for(5ms));
  stall.release();
  wait_all(events);
  EXPECT_EQ(pinned[0], 8);
}

TEST_P(QueueContract, CancellingAWaitEndsOnlyThatWait) {
  const auto x = context.upload(Ints{0});
  Stall stall(queue);
  const Event filled = queue.fill(x, 1);
  std::stop_source stop;
  auto waiter = std::async(std::launch::async, [&] { filled.wait(stop.get_token()); });
  EXPECT_EQ(waiter.wait_for(5ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { waiter.get(); }));
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { queue.finish(stop.get_token()); }));
  stall.release();
  EXPECT_THAT(queue.read(x), ElementsAre(1));
}

TEST_P(QueueContract, ACancelledCommandFailsItsDependentsUntilFinish) {
  const Kernel append = compile(append_source);
  const auto x = context.upload(Ints{0});
  const Queue other = context.create_queue();
  const Queue foreign = device.create_context().create_queue();
  const Event before = queue.launch(append, {.global = 1}, x, 1);
  const Event dropped = queue.launch(append, {.global = 1, .stop = stopped_token()}, x, 2);
  const Event after = queue.launch(append, {.global = 1}, x, 3);
  other.await(dropped);
  foreign.await(dropped);
  const Event dependent = other.launch(append, {.global = 1}, x, 4);
  before.wait();
  for (const Event& event : {dropped, after, dependent, foreign.barrier()}) {
    EXPECT_TRUE(throws(ErrorKind::cancelled, {"append was cancelled"}, [&] { event.wait(); }));
  }
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { wait_all(std::array{before, after}); }));
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { queue.finish(); }));
  queue.launch(append, {.global = 1}, x, 5);
  EXPECT_THAT(queue.read(x), ElementsAre(15));
}

TEST_P(QueueContract, ThreadsShareAQueueAndAKernelButNotTheirArguments) {
  const Kernel add = compile(add_source);
  std::vector<std::jthread> threads;
  for (int step = 1; step <= 4; ++step) {
    threads.emplace_back([&, step] {
      const Queue used = step % 2 == 0 ? queue : context.create_queue();
      const auto x = context.upload(Ints(64));
      for (int round = 0; round < 200; ++round) used.launch(add, {.global = 64}, x, step);
      EXPECT_THAT(used.read(x), Each(200 * step));
    });
  }
}

TEST_P(QueueContract, EventsGiveDeviceTimeOnlyWithProfiling) {
  const Kernel add = compile(add_source);
  const auto x = context.upload(Ints(1 << 20));
  const Queue timed = context.create_queue({.profiling = true});
  const auto start = std::chrono::steady_clock::now();
  const auto duration = timed.launch(add, {.global = x.size()}, x, 1).duration();
  EXPECT_GT(duration, 0ns);
  EXPECT_LT(duration, std::chrono::steady_clock::now() - start);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"profiling"}, [&] { (void)queue.fill(x, 0).duration(); }));
}

TEST_P(QueueContract, ATraceHasATrackForEachQueue) {
  const TemporaryDirectory folder;
  const auto file = folder.path() / "trace.json";
  {
    const Context traced = Engine(isolated_options({{"trace.file", file}})).context(selector);
    const Kernel add = traced.compile({add_source, "\"odd\" name.cl"});
    const auto x = traced.allocate<int>(1);
    traced.create_queue().write(x, Ints{0});
    traced.default_queue().launch(add, {.global = 1}, x, 1);
  }
  std::map<std::string, nlohmann::json> spans;
  for (const auto& event : nlohmann::json::parse(read_file(file))) {
    if (event.at("ph") == "X") spans[event.at("name")] = event;
  }
  EXPECT_EQ(spans.at("\"odd\" name.cl for " + selector).at("cat"), "compile");
  EXPECT_EQ(spans.at("write").at("cat"), "copy");
  EXPECT_EQ(spans.at("add").at("cat"), "launch");
  EXPECT_NE(spans.at("add").at("tid"), spans.at("write").at("tid"));
  EXPECT_GT(spans.at("add").at("ts"), spans.at("write").at("ts"));
}

}  // namespace
}  // namespace tenon::test
