// Launches, graphs, copies and allocation on the cuda backend, beside the driver's own calls.

#include <cstring>
#include <format>
#include <numeric>

#include "bare_cuda.hpp"
#include "suites.hpp"

namespace tenon::bench {
namespace {

constexpr const char* count_in_cuda = R"(
    extern "C" __global__ void count(unsigned* x) { ++x[blockIdx.x * blockDim.x + threadIdx.x]; })";
constexpr const char* count_in_opencl = "kernel void count(global uint* x) { ++x[get_global_id(0)]; }";

std::string size_text(std::size_t bytes) {
  return bytes >= 1 << 20 ? std::format("{} MiB", bytes >> 20) : std::format("{} KiB", bytes >> 10);
}

Contender in_turns(BareCuda& driver, Action action) {
  return {std::move(action), [&driver](const Action& turn) { driver.take_turn(turn); }};
}

/// Each launch adds 1 to every element, so the elements show whether all launches ran, and in order.
class Counting {
 public:
  Counting(Session& session, const char* source, std::size_t count)
      : seconds_(session.seconds),
        queue_(session.engine.context("cuda").default_queue()),
        kernel_(queue_.context().compile(source)),
        counters_(queue_.context().upload(std::vector<unsigned>(count))),
        options_{.global = count, .local = 256},
        values_{{.kind = ParameterKind::buffer, .bytes = std::vector<std::byte>(counters_.size_bytes())}} {
    driver_.take_turn([&] {
      driver_.build({.name = "count", .source = count_in_cuda, .global = count, .local = 256});
      driver_.upload(values_);
    });
  }

  std::vector<double> race_launches(int length) {
    return checked_race(length, [&] { chain(queue_, length), queue_.finish(); }, {[&] { driver_chain(length); }});
  }

  /// Tenon's graph, the driver's loop, and the driver's graph.
  std::vector<double> race_graphs(int length) {
    const Graph graph = queue_.record([&](const Queue& recorder) { chain(recorder, length); });
    CUgraph captured = nullptr;
    CUgraphExec executable = nullptr;
    driver_.take_turn([&] {
      TENON_BARE(cuStreamBeginCapture)(driver_.stream(), CU_STREAM_CAPTURE_MODE_GLOBAL);
      driver_chain(length);
      TENON_BARE(cuStreamEndCapture)(driver_.stream(), &captured);
      TENON_BARE(cuGraphInstantiate)(&executable, captured, 0U);
    });
    auto times =
        checked_race(length, [&] { queue_.replay(graph), queue_.finish(); },
                     {[&] { driver_chain(length); }, [&] { TENON_BARE(cuGraphLaunch)(executable, driver_.stream()); }});
    TENON_BARE(cuGraphExecDestroy)(executable);
    TENON_BARE(cuGraphDestroy)(captured);
    return times;
  }

 private:
  void chain(const Queue& queue, int length) const {
    for (int launch = 0; launch < length; ++launch) queue.launch(kernel_, options_, counters_);
  }
  void driver_chain(int length) {
    for (int launch = 0; launch < length; ++launch) driver_.launch();
  }

  std::vector<double> checked_race(int length, const Action& tenon, const std::vector<Action>& peers) {
    unsigned ours = 0;
    unsigned theirs = 0;
    std::vector<Contender> contenders{{[&] { tenon(), ours += length; }}};
    for (const Action& peer : peers)
      contenders.push_back(in_turns(driver_, [&] { peer(), driver_.finish(), theirs += length; }));
    const auto check = [&] {
      std::vector<unsigned> counters(counters_.size());
      driver_.take_turn([&] { driver_.download(values_); });
      std::memcpy(counters.data(), values_[0].bytes.data(), counters_.size_bytes());
      if (queue_.read(counters_) != std::vector(counters.size(), ours) ||
          counters != std::vector(counters.size(), theirs))
        throw std::runtime_error("not every launch ran exactly once");
    };
    race(contenders, 0);
    check();
    std::vector<double> times = race(contenders, seconds_, length);
    check();
    return times;
  }

  double seconds_;
  Queue queue_;
  Kernel kernel_;
  Buffer<unsigned> counters_;
  LaunchOptions options_;
  workloads::Values values_;
  BareCuda driver_;
};

void time_launches(Session& session) {
  Table launches{"cuda: microseconds per launch", {"tenon", "driver"}};
  Table beside_loop{"cuda: microseconds per launch in a graph, beside a loop", {"tenon", "cuLaunchKernel"}};
  Table beside_graph{"cuda: microseconds per launch in a graph, beside a CUDA graph", {"tenon", "cuGraphLaunch"}};
  for (const auto& [language, source] : {std::pair{"CUDA C++", count_in_cuda}, {"OpenCL C", count_in_opencl}}) {
    for (const auto& [kind, length] : {std::pair{"with a wait", 1}, {"in a chain", chain_length}}) {
      if (const std::string name = std::format("{}, tiny, {}", language, kind); session.begins(name))
        launches.rows.push_back({name, Counting(session, source, 256).race_launches(length)});
    }
    for (const std::size_t count : {1 << 8, 1 << 12, 1 << 16, 1 << 20, 1 << 24}) {
      const std::string name = std::format("{}, {} items", language, count);
      if (!session.begins(name)) continue;
      const auto times =
          Counting(session, source, count).race_graphs(count > 1 << 20 ? chain_length / 10 : chain_length);
      beside_loop.rows.push_back({name, {times[0], times[1]}});
      beside_graph.rows.push_back({name, {times[0], times[2]}});
    }
  }
  for (const Table& table : {launches, beside_loop, beside_graph}) session.report.add(table);
}

void time_copies(Session& session, BareCuda& driver) {
  const Queue queue = session.engine.context("cuda").default_queue();
  Table up{"cuda: microseconds per copy from ordinary memory", {"tenon", "cuMemcpyHtoD"}};
  Table down{"cuda: microseconds per copy to ordinary memory", {"tenon", "cuMemcpyDtoH"}};
  for (const std::size_t bytes : {4 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20, 256 << 20}) {
    if (!session.begins("copy of " + size_text(bytes))) continue;
    std::vector<unsigned> host(bytes / sizeof(unsigned));
    std::iota(host.begin(), host.end(), 0U);
    const auto buffer = queue.context().upload(host);
    if (queue.read(buffer) != host) throw std::runtime_error("a copy changed the data");
    const auto address = buffer.native().as<CUdeviceptr>();
    // cuMemcpyHtoD may return before the data has arrived.
    const auto bare_write = [&] {
      TENON_BARE(cuMemcpyHtoD)(address, host.data(), bytes), TENON_BARE(cuStreamSynchronize)(nullptr);
    };
    const auto bare_read = [&] { TENON_BARE(cuMemcpyDtoH)(host.data(), address, bytes); };
    up.rows.push_back({size_text(bytes),
                       race({{[&] { queue.write(buffer, host); }}, in_turns(driver, bare_write)}, session.seconds)});
    down.rows.push_back(
        {size_text(bytes), race({{[&] { queue.read(host, buffer); }}, in_turns(driver, bare_read)}, session.seconds)});
  }
  session.report.add(up);
  session.report.add(down);
}

void time_allocation(Session& session, BareCuda& driver) {
  constexpr int repeats = 10;
  const Context context = session.engine.context("cuda");
  Table table{"cuda: microseconds to allocate and free", {"tenon", "cuMemAlloc"}};
  for (const std::size_t bytes : {4 << 10, 1 << 20, 256 << 20}) {
    if (!session.begins("allocation of " + size_text(bytes))) continue;
    const auto ours = [&] {
      for (int turn = 0; turn < repeats; ++turn) std::ignore = context.allocate<std::byte>(bytes);
    };
    const auto theirs = [&] {
      CUdeviceptr memory = 0;
      for (int turn = 0; turn < repeats; ++turn) TENON_BARE(cuMemAlloc)(&memory, bytes), TENON_BARE(cuMemFree)(memory);
    };
    table.rows.push_back({size_text(bytes), race({{ours}, in_turns(driver, theirs)}, session.seconds, repeats)});
  }
  session.report.add(table);
}

}  // namespace

void time_cuda_driver(Session& session) {
  BareCuda driver;
  session.report.runtimes.emplace_back("cuda", driver.describe());
  time_launches(session);
  time_copies(session, driver);
  time_allocation(session, driver);
}

}  // namespace tenon::bench
