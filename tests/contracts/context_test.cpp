// Contexts: identity, isolation, ordering all their queues at once, and lifetimes.
#include <algorithm>
#include <thread>

#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(ContextContract);

TEST_P(ContextContract, HasAnIdADeviceAndADefaultQueue) {
  const Context other = device.create_context();
  EXPECT_NE(other.id(), context.id());
  EXPECT_EQ(other.device(), device);
  EXPECT_EQ(other.default_queue(), other.default_queue());
  EXPECT_EQ(other.default_queue().context(), other);
  EXPECT_EQ(other.allocate<int>(1).context(), other);
  EXPECT_EQ(engine.context(selector), context);
  EXPECT_EQ(context.native() == NativeHandle(), GetParam() == "cpu");
}

TEST_P(ContextContract, TheCurrentOneServesItsThreadAlone) {
  const Context mine = device.create_context();
  EXPECT_FALSE(Context::current());
  mine.make_current();
  EXPECT_EQ(Context::current(), mine);
  EXPECT_EQ(engine.context(), mine);
  EXPECT_EQ(engine.context(selector), context);
  std::thread([] { EXPECT_FALSE(Context::current()); }).join();
  Ints x{1};
  EXPECT_EQ(engine.execute_async(engine.compile_async(add_source).get(), {.global = 1}, x, 1).get().device, device);
  EXPECT_THAT(x, ElementsAre(2));
  Context::clear_current();
  EXPECT_EQ(engine.context(), engine.context(engine.device()));
}

TEST_P(ContextContract, TwoNeitherWaitForEachOtherNorShareBuffers) {
  const Context other = device.create_context();
  const Kernel add = other.compile(add_source);
  const auto theirs = other.upload(Ints{1});
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x'", "another context"},
                     [&] { queue.launch(add, {.global = 1}, theirs, 1); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"another context"}, [&] { (void)queue.read(theirs); }));

  const Stall stall(queue);
  other.default_queue().launch(add, {.global = 1}, theirs, 1);
  other.synchronize();
  EXPECT_THAT(other.default_queue().read(theirs), ElementsAre(2));
  EXPECT_FALSE(stall.event().is_complete());
}

TEST_P(ContextContract, SynchronizeCoversEveryQueueAndCanBeCancelled) {
  Stall stall(context.create_queue());
  EXPECT_TRUE(throws(ErrorKind::cancelled, {}, [&] { context.synchronize(stopped_token()); }));
  auto pending = context.synchronize_async();
  EXPECT_EQ(pending.wait_for(5ms), std::future_status::timeout);
  stall.release();
  pending.get();
  EXPECT_TRUE(stall.event().is_complete());
}

TEST_P(ContextContract, RecordsAllItsWorkAndMakesLaterWorkWait) {
  const Kernel append = compile(append_source);
  const auto x = context.upload(Ints{0});
  const Queue first = context.create_queue();
  Stall stall(first);
  first.launch(append, {.global = 1}, x, 1);
  const Event all = context.record();
  context.await(all);
  const Queue made_later = context.create_queue();
  const Event second = made_later.launch(append, {.global = 1}, x, 2);
  EXPECT_FALSE(second.wait_for(5ms));
  EXPECT_FALSE(queue.barrier().is_complete());
  EXPECT_FALSE(all.is_complete());
  stall.release();
  EXPECT_THAT(made_later.read(x), ElementsAre(12));
}

TEST_P(ContextContract, CloseFinishesItsWorkAndEndsOnlyItsOwnHandles) {
  const Kernel add = compile(add_source);
  const auto x = context.upload(Ints{1});
  const auto pinned = context.allocate_pinned<int>(1);
  const Graph graph = queue.record([&](const Queue& recorder) { recorder.launch(add, {.global = 1}, x, 1); });
  queue.replay(graph);
  queue.read_async(pinned, x);
  context.close();
  EXPECT_TRUE(context.is_closed());
  EXPECT_EQ(pinned[0], 2);
  for (const auto& use : std::vector<std::function<void()>>{
           [&] { (void)context.allocate<int>(1); }, [&] { (void)context.create_queue(); },
           [&] { (void)context.compile(add_source); }, [&] { context.synchronize(); }, [&] { context.make_current(); },
           [&] { queue.launch(add, {.global = 1}, x, 1); }, [&] { (void)queue.read(x); }, [&] { queue.fill(x, 0); },
           [&] { (void)queue.map(x); }, [&] { queue.replay(graph); }, [&] { queue.flush(); }, [&] { queue.finish(); },
           [&] { (void)x.native(); }, [&] { (void)context.native(); }}) {
    EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"closed"}, use));
  }
  Ints y{1};
  engine.execute(add, {.global = 1, .device = selector}, y, 1);
  EXPECT_THAT(y, ElementsAre(2));
}

TEST_P(ContextContract, HandlesGoInAnyOrderWhileWorkIsQueued) {
  for (std::size_t first = 0; first < 6; ++first) {
    Ints result{0};
    Event read;
    std::vector<std::shared_ptr<void>> handles;
    {
      const Engine own(isolated_options());
      const Context session = own.device(selector).create_context();
      const Queue lane = session.create_queue();
      const Kernel add = session.compile(add_source);
      const auto x = session.upload(Ints{0});
      for (int round = 0; round < 20; ++round) lane.launch(add, {.global = 1}, x, 1);
      read = lane.read_async(result, x);
      handles = {std::make_shared<Engine>(own),  std::make_shared<Context>(session),
                 std::make_shared<Queue>(lane),  std::make_shared<Kernel>(add),
                 std::make_shared<AnyBuffer>(x), std::make_shared<Device>(session.device())};
    }
    for (std::size_t step = 0; step < handles.size(); ++step) handles[(first + step) % handles.size()].reset();
    read.wait();
    EXPECT_THAT(result, ElementsAre(20));
  }
}

TEST_P(ContextContract, AProcessExitsWithHandlesInStaticsAndWorkInFlight) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    static Engine kept(isolated_options());
    static Kernel add;
    static Buffer<int> x;
    add = kept.compile(add_source, {.device = selector});
    x = kept.context(selector).upload(Ints(1 << 20));
    for (int round = 0; round < 50; ++round) x.context().default_queue().launch(add, {.global = x.size()}, x, 1);
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tenon::test
