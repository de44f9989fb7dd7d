// Recording commands once and replaying them.
#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(GraphContract);

TEST_P(GraphContract, RecordsWithoutRunningAndKeepsWhatItUses) {
  const auto result = context.upload(Ints{0});
  const Graph graph = queue.record([&](const Queue& recorder) {
    const Kernel append = compile(append_source);
    const auto scratch = context.allocate<int>(1);
    recorder.fill(scratch, 1);
    for (const int digit : {2, 3}) recorder.launch(append, {.global = 1}, scratch, digit);
    recorder.launch(append, {.global = 0}, scratch, 9);
    recorder.copy(result, scratch);
  });
  EXPECT_EQ(graph.launch_count(), 3);
  EXPECT_EQ(graph.is_native(), GetParam() == "cuda");
  EXPECT_THAT(queue.read(result), ElementsAre(0));
  queue.replay(graph).wait();
  context.create_queue().replay(graph).wait();
  EXPECT_THAT(queue.read(result), ElementsAre(123));
}

TEST_P(GraphContract, AChangedArgumentAppliesOnlyToLaterReplays) {
  const Kernel append = compile(append_source);
  const auto x = context.upload(Ints{0});
  const auto y = context.upload(Ints{0});
  const Graph graph = queue.record([&](const Queue& recorder) { recorder.launch(append, {.global = 1}, x, 1); });
  queue.replay(graph).wait();
  Stall stall(queue);
  queue.replay(graph);
  graph.set_argument(0, "digit", 2);
  queue.replay(graph);
  graph.set_argument(0, 0, y);
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'digit'"}, [&] { graph.set_argument(0, 1, 0.5); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'digit'?"}, [&] { graph.set_argument(0, "digits", 1); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"no launch 1"}, [&] { graph.set_argument(1, 0, y); }));
  queue.replay(graph);
  stall.release();
  EXPECT_THAT(queue.read(x), ElementsAre(112));
  EXPECT_THAT(queue.read(y), ElementsAre(2));
}

TEST_P(GraphContract, HostTransfersReadTheirMemoryAtEachReplay) {
  const Kernel add = compile(add_source);
  const auto x = context.allocate<int>(1);
  Ints host{1};
  const Graph graph = queue.record([&](const Queue& recorder) {
    recorder.write_async(x, host);
    recorder.launch(add, {.global = 1}, x, 10);
    recorder.read_async(host, x);
  });
  queue.replay(graph).wait();
  queue.replay(graph).wait();
  EXPECT_THAT(host, ElementsAre(21));
}

TEST_P(GraphContract, RefusesWhatARecordingCannotDo) {
  const auto x = context.upload(Ints{0});
  Queue escaped;
  const Graph empty = queue.record([&](const Queue& recorder) {
    escaped = recorder;
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"records"}, [&] { (void)recorder.read(x); }));
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"records"}, [&] { recorder.finish(); }));
  });
  queue.replay(empty).wait();
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"has ended"}, [&] { escaped.fill(x, 1); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"another context"},
                     [&] { device.create_context().default_queue().replay(empty); }));
}

}  // namespace
}  // namespace tenon::test
