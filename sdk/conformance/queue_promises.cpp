// Order, fences, failures and threads.
#include <future>
#include <thread>

#include "promise.hpp"

namespace tenon::conformance {
namespace {

void on_four_threads(const std::function<void(int)>& work) {
  std::array<std::future<void>, 4> threads;
  for (int number = 0; auto& thread : threads) thread = std::async(std::launch::async, work, ++number);
  for (auto& thread : threads) thread.get();
}

TENON_PROMISE(Ordering, InOrder, "a queue of any priority runs its commands in order") {
  for (const int flags : {0, +TENON_QUEUE_HIGH_PRIORITY, +TENON_QUEUE_LOW_PRIORITY}) {
    const Memory first = upload({0});
    const Memory second = upload({0});
    tenon_queue* used = make_queue(flags);
    occupy(used);
    write(used, first, {1});
    check(contexts.queue_copy(used, second.handle, 0, first.handle, 0, 4));
    write(used, first, {2});
    const Ints& earlier = read(used, second);
    write(used, second, {3});
    EXPECT_TRUE(same(download(first, used), {2}));
    EXPECT_TRUE(same(earlier, {1}));
  }
}

TENON_PROMISE(Ordering, Finish, "queue_finish returns only once the commands have finished") {
  const Memory x = upload({7});
  occupy(queue);
  const Ints& found = read(queue, x);
  tenon_fence* end = mark(queue);
  finish(queue);
  EXPECT_TRUE(same(found, {7}));
  EXPECT_TRUE(is_reached(end));
}

TENON_PROMISE(Ordering, Contexts, "contexts on one device do not wait for each other's work") {
  tenon_context* other = make_context();
  tenon_queue* theirs = make_queue(0, other);
  const Memory x = allocate(4, other);
  EXPECT_TRUE(returns_before_the_queue([&](tenon_fence*) {
    write(theirs, x, {1});
    finish(theirs);
  }));
}

TENON_PROMISE(Fences, Reached, "a fence is reached once the commands before it have finished, and stays so") {
  wait(mark(queue));
  const Memory x = upload({7});
  occupy(queue);
  const Ints& found = read(queue, x);
  tenon_fence* end = mark(queue);
  wait(end);
  EXPECT_TRUE(same(found, {7}));
  EXPECT_TRUE(is_reached(end));
}

TENON_PROMISE(Fences, Start, "queue_mark sees to it that the commands start, so polling alone reaches a fence") {
  occupy(queue);
  tenon_fence* end = mark(queue);
  while (!is_reached(end)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TENON_PROMISE(Fences, Timeout, "fence_wait returns after its timeout") {
  EXPECT_TRUE(returns_before_the_queue([&](tenon_fence* end) { std::ignore = is_reached(end, 100'000); }));
}

TENON_PROMISE(Fences, Await, "later commands wait for an awaited fence, which may be destroyed at once") {
  const Memory x = upload({0});
  tenon_queue* waiter = make_queue();
  occupy(queue, 32);
  write(queue, x, {7});
  tenon_fence* written = nullptr;
  check(contexts.queue_mark(queue, &written));
  check(contexts.queue_await(waiter, written));
  contexts.fence_destroy(written);
  EXPECT_TRUE(same(download(x, waiter), {7}));
}

TENON_PROMISE(Fences, AwaitReturns, "queue_await does not block") {
  tenon_queue* waiter = make_queue();
  EXPECT_TRUE(returns_before_the_queue([&](tenon_fence* end) { check(contexts.queue_await(waiter, end)); }));
}

TENON_PROMISE(Errors, Resume, "queue_resume leaves a sound queue working") {
  const Memory x = upload({1});
  check(contexts.queue_resume(queue));
  EXPECT_TRUE(same(download(x), {1}));
}

TENON_PROMISE(Errors, FailedQueue,
              "after a failure, a queue and those that await it skip commands and report it, until queue_resume") {
  const Runnable add = adder();
  const Memory x = upload({1});
  tenon_queue* waiter = make_queue();
  occupy(queue);
  tenon_fence* before = mark(queue);
  Launch stopped(add, line(1), x, 0);
  stopped.stop = cancelled();
  if (code_of(engine.queue_launch(queue, &stopped)) == TENON_CANCELLED)
    throw NotClaimed(
        "the device refuses a stopped launch at once, and the kit has no other way to make a command fail");
  write(queue, x, {2});
  tenon_fence* after = mark(queue);
  check(contexts.queue_await(waiter, after));
  write(waiter, x, {3});
  std::uint32_t reached = 0;
  const tenon_code at_fence = code_of(contexts.fence_wait(after, TENON_FOREVER, &reached));
  const tenon_code at_finish = code_of(contexts.queue_finish(queue));
  if (at_fence == TENON_OK && at_finish == TENON_OK)
    throw NotClaimed("the device cannot stop a launch, and the kit has no other way to make a command fail");
  EXPECT_EQ(at_fence, TENON_CANCELLED);
  EXPECT_EQ(at_finish, TENON_CANCELLED);
  EXPECT_EQ(code_of(contexts.queue_finish(waiter)), TENON_CANCELLED);
  EXPECT_TRUE(is_reached(before));
  check(contexts.queue_resume(queue));
  EXPECT_TRUE(same(download(x), {1}));
}

TENON_PROMISE(Threads, Objects, "any thread may make, use and wait for objects at any time") {
  on_four_threads([&](int number) {
    for (int round = 0; round < 5; ++round) {
      tenon_context* in = round == 0 ? make_context() : nullptr;
      tenon_queue* own = make_queue(0, in);
      const Memory x = allocate(4000, in);
      write(own, x, ascending(1000, number));
      wait(mark(own));
      EXPECT_TRUE(same(download(x, own), ascending(1000, number)));
    }
  });
}

TENON_PROMISE(Threads, Waiters, "several threads may wait for a queue or a fence while another submits") {
  const Memory x = upload({0});
  occupy(queue);
  tenon_fence* end = mark(queue);
  on_four_threads([&](int number) {
    for (int round = 1; round <= 20; ++round) {
      number == 1 ? write(queue, x, {round}) : number == 2 ? finish(queue) : wait(end);
    }
  });
  EXPECT_TRUE(same(download(x), {20}));
}

TENON_PROMISE(Threads, Launches, "several queues may build at once, and launch one kernel with their own arguments") {
  const Runnable shared = adder();
  on_four_threads([&](int number) {
    const Runnable own = adder();
    tenon_queue* used = make_queue();
    const Memory x = allocate(256);
    write(used, x, Ints(64));
    for (int round = 0; round < 100; ++round) launch(used, {round % 10 == 0 ? own : shared, line(64), x, number});
    EXPECT_TRUE(same(download(x, used), Ints(64, 100 * number)));
  });
}

}  // namespace
}  // namespace tenon::conformance
