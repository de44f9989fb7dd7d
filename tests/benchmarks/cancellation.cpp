// How long work goes on after it was cancelled.
#include <future>
#include <tenon/error.hpp>
#include <thread>

#include "suites.hpp"
#include "support/support.hpp"

namespace tenon::bench {
namespace {

constexpr int trials = 30;

/// The longest time from the request until `work` has thrown Cancelled. The request comes at a new moment each time.
double worst_latency(const std::function<void(const std::stop_token&)>& work) {
  double worst = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::stop_source stop;
    auto running = std::async(std::launch::async, [&] {
      return static_cast<bool>(test::throws(ErrorKind::cancelled, {}, [&] { work(stop.get_token()); }));
    });
    std::this_thread::sleep_for(std::chrono::microseconds(5'000 + (trial * 1'370)));
    worst = std::max(worst, microseconds_of([&] {
                       stop.request_stop();
                       if (!running.get()) throw std::runtime_error("the work ended without being cancelled");
                     }));
  }
  return worst;
}

}  // namespace

void time_cancellation(Session& session) {
  Table table{"cpu: microseconds from a stop request to the return, worst of " + std::to_string(trials), {"time"}};
  const auto add = [&](const std::string& row, const std::function<void(const std::stop_token&)>& work) {
    if (session.begins(row)) table.rows.push_back({row, {worst_latency(work)}});
  };
  const Context context = session.engine.device("cpu").create_context();
  const Kernel kernel = context.compile("kernel void k(global volatile int* x) { for (int i = 0; i < 100; ++i) *x; }");
  const auto x = context.allocate<int>(1);
  const Range endless = std::uint64_t{1} << 50;
  add("cancel a compile",
      [&](const std::stop_token& stop) { std::ignore = context.build(test::endless_source(), {.stop = stop}); });
  add("cancel a running launch",
      [&](const std::stop_token& stop) { session.engine.execute(kernel, {.global = endless, .stop = stop}, x); });

  std::stop_source end;
  Event busy;
  const Queue queue = context.create_queue();
  add("cancel a wait", [&](const std::stop_token& stop) {
    if (!busy) busy = queue.launch(kernel, {.global = endless, .stop = end.get_token()}, x);
    busy.wait(stop);
  });
  end.request_stop();
  session.report.add(table);
}

}  // namespace tenon::bench
