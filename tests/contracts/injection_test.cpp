// Each call of the ABI fails in turn. The error is clear, nothing leaks, and the same work succeeds afterwards.
#include <set>

#include "common.hpp"
#include "injector.hpp"
#include "support/process.hpp"

namespace tenon::test {
namespace {

/// Work that reaches every function of the ABI, and checks its results. Its handles serve every run.
class Tour {
 public:
  Tour(const Injector& injector, std::size_t index) : selector_("injector:" + std::to_string(index)) {
    injector.add_to(engine_);
  }

  void run() {
    if (!context_) context_ = engine_.context(selector_);
    if (!queue_) queue_ = context_.default_queue();
    if (!add_) add_ = context_.compile(add_source, {.large_shared_memory = true});
    std::ignore = context_.device().free_memory();
    x_ = context_.upload(ascending(count));
    y_ = context_.allocate<int>(count);
    launch_and_copy();
    replay_and_map();
    use_conveniences();
    use_native_handles();
  }

  /// Takes the failure that a queue may still have to report.
  void recover() const {
    if (!context_) return;
    try {
      context_.synchronize();
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr(injected_message), HasSubstr("cancelled")));
    }
  }

 private:
  static constexpr std::size_t count = 512;
  static constexpr std::size_t half = count / 2;

  Event add(const Queue& queue, const auto& buffer, int n) const {
    return queue.launch(add_, {.global = buffer.size(), .local = 64}, buffer, n);
  }

  void launch_and_copy() const {
    const Queue timed = context_.create_queue({.profiling = true});
    timed.await(add(queue_, x_, 1));
    EXPECT_GE(add(timed, x_.view(half, half), 1000).duration().count(), 0);
    queue_.fill(y_, 0x01020304);
    queue_.copy(y_, {.row = 2}, x_.view(half, half), {.row = 4}, {1, 2});
    queue_.copy(y_.view(3, 1), x_.view(7, 1));
    EXPECT_THAT(queue_.read(y_.view(0, 4)), ElementsAre(1257, 0x01020304, 1261, 8));
    queue_.launch(add_, {.global = count, .stop = stopped_token()}, x_, 1);
    try {
      queue_.finish();
      ADD_FAILURE() << "the cancelled launch was not reported";
    } catch (const Cancelled&) {
      EXPECT_EQ(queue_.read(x_).front(), 1);
    }
  }

  void replay_and_map() const {
    const Graph graph = queue_.record([&](const Queue& recorder) { add(recorder, x_, 10), recorder.copy(y_, x_); });
    queue_.replay(graph);
    graph.set_argument(0, 1, 100);
    queue_.replay(graph);
    HostSpan<int> mapped = queue_.map(y_);
    EXPECT_EQ(mapped[0]++, 111);
    queue_.unmap(mapped);
    EXPECT_EQ(queue_.read(y_).front(), 112);
  }

  void use_conveniences() const {
    Ints host(64, 1);
    const UnifiedBuffer unified(host);
    add(queue_, unified, 2);
    engine_.execute(add_, {.global = 64, .local = 64, .device = selector_}, unified, 3);
    EXPECT_THAT(unified.read(), Each(6));
    engine_.execute(add_, {.global = 64, .local = 64, .device = selector_, .timeout = 100s}, host, 4);
    EXPECT_THAT(host, Each(5));
    const Queue other = context_.device().create_context().default_queue();
    const auto copy = other.context().allocate<int>(count);
    other.copy_from(copy, queue_, y_);
    EXPECT_EQ(other.read(copy).front(), 112);
  }

  void use_native_handles() const {
    const auto where_supported = [](const auto& action) {
      try {
        action();
      } catch (const Unsupported&) {
        SUCCEED();
      }
    };
    where_supported([&] { queue_.read(context_.allocate_pinned<int>(count), y_); });
    where_supported([&] { EXPECT_EQ(queue_.read(context_.import_buffer<int>(y_.native(), 1)).front(), 112); });
    where_supported([&] { context_.import_queue(queue_.native()).finish(); });
    where_supported([&] { context_.import_event(add(queue_, x_, 0).native()).wait(); });
    where_supported([&] { std::ignore = context_.device().import_context(context_.native()); });
    where_supported([&] { context_.make_current(), Context::clear_current(); });
    where_supported([&] {
      const Program program = context_.build("__device__ int v = 9; __global__ void k() { ++v; }");
      EXPECT_THAT(queue_.read(program.variable("v", context_).as<int>()), ElementsAre(9));
    });
  }

  const std::string selector_;
  const Engine engine_{isolated_options({{"log.level", "off"}})};
  Context context_;
  Queue queue_;
  Kernel add_;
  Buffer<int> x_;
  Buffer<int> y_;
};

class Injection : public BackendTest {
 protected:
  /// What the first run threw, or nothing if the fault did not happen.
  [[nodiscard]] std::optional<std::string> tour_with(const Fault& fault) const {
    SCOPED_TRACE(fault.function + ", call " + std::to_string(fault.occurrence));
    const Injector injector(engine.probe(device.info().backend), fault);
    std::optional<Tour> tour(std::in_place, injector, device.info().index);
    std::string thrown;
    try {
      tour->run();
    } catch (const Error& error) {
      thrown = error.what();
      EXPECT_THAT(thrown, HasSubstr(injected_message));
    }
    const bool happened = Injector::disarm();
    tour->recover();

    EXPECT_NO_THROW(tour->run());
    tour.reset();
    EXPECT_THAT(Injector::leaks(), testing::IsEmpty());
    return happened ? std::optional(thrown) : std::nullopt;
  }

  [[nodiscard]] std::map<std::string, int> functions() const {
    EXPECT_EQ(tour_with({}), std::nullopt);
    return Injector::calls();
  }
};

INSTANTIATE_TEST_SUITE_P(, Injection, testing::Values("cpu", "opencl", "cuda", "opencl_gpu"), backend_name);

TEST_P(Injection, EachCallFailsInTurn) {
  // What these would have told, another call can tell too.
  const std::set<std::string> may_go_unseen{"queue_mark", "queue_finish", "fence_wait"};
  const auto all = functions();
  const std::size_t descriptors = footprint().descriptors;
  int faults = 0;
  for (const auto& [function, calls] : all) {
    EXPECT_GT(calls, 0) << "the tour does not reach " << function;
    // A driver takes far longer to load a kernel, so it gets a sample.
    for (int call = 1; const auto thrown = tour_with({function, call}); call += GetParam() == "cpu" ? 1 : 2 * call) {
      ++faults;
      EXPECT_TRUE(!thrown->empty() || may_go_unseen.contains(function)) << function << ", call " << call;
    }
  }
  std::cout << faults << " failures of " << all.size() << " functions\n";
  EXPECT_LE(footprint().descriptors, descriptors);
  EXPECT_THAT(child_processes(), testing::IsEmpty());
}

TEST_P(Injection, TheCoreDoesWithoutWhatAnExtensionDeclines) {
  const auto all = functions();
  for (const char* function : {"free_bytes", "queue_fill", "queue_copy_pitched", "queue_copy_peer", "queue_map",
                               "graph_create", "graph_update", "queue_replay", "kernel_allow", "make_current"}) {
    if (all.contains(function)) {
      EXPECT_EQ(tour_with({function, 1, TENON_UNSUPPORTED}), "") << function;
    }
  }
  EXPECT_EQ(tour_with({"memory_allocate", 2, TENON_OUT_OF_MEMORY}), "");
}

}  // namespace
}  // namespace tenon::test
