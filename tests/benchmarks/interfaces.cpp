// Tenon's conveniences, each beside the plain queue calls that do the same.
#include "suites.hpp"

#include <tenon/tenon.hpp>

namespace tenon::bench {
namespace {

constexpr const char* twice_source = R"(kernel void twice(global const float* in, global float* out, int n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = 2 * in[get_global_id(0)];
})";

class Interfaces {
 public:
  Interfaces(Session& session, const std::string& device, std::size_t count)
      : session_(session),
        device_(device),
        count_(count),
        queue_(session.engine.context(device).default_queue()),
        typed_(session.engine, "twice", twice_source, {.compile = {.device = device}}),
        in_(count, 1),
        device_in_(queue_.context().upload(in_)),
        device_out_(queue_.context().allocate<float>(count)) {}

  void add_rows(Table& table, const std::string& size) {
    // `result` fetches what the action has left on the device.
    const auto add = [&](const std::string& name, const Action& action, const Action& plain, const Action& result) {
      if (!session_.begins(name + ", " + size)) return;
      out_.assign(count_, 0);
      queue_.fill(device_out_, 0).wait();
      action();
      if (result) result();
      if (out_.front() != 2 || out_.back() != 2) throw std::runtime_error(name + " is wrong on " + device_);
      table.rows.push_back({name + ", " + size, race({{action}, {plain}}, session_.seconds)});
    };
    const Action read = [&] { queue_.read(out_, device_out_); };
    const Action resident = [&] { launch(queue_, count_).wait(); };
    const Action round_trip = [&] {
      queue_.write_async(device_in_, in_), queue_.write_async(device_out_, out_), launch(queue_, count_), read();
    };
    const Action new_result = [&] {
      queue_.write_async(device_in_, in_), launch(queue_, count_), out_ = queue_.read(device_out_);
    };
    const Kernel& kernel = typed_.kernel();
    add("execute", [&] { session_.engine.execute(kernel, {.global = count_, .device = device_}, in_, out_, count_); },
        round_trip, {});
    add("typed kernel", [&] { out_ = typed_(in_); }, new_result, {});
    const UnifiedBuffer<float> unified_in(in_);
    const UnifiedBuffer<float> unified_out(count_);
    add(
        "unified buffers", [&] { queue_.launch(kernel, {.global = count_}, unified_in, unified_out, count_).wait(); },
        resident, [&] { out_ = unified_out.read(); });
    add(
        "unified round trip",
        [&] {
          unified_in.write(in_);
          queue_.launch(kernel, {.global = count_}, unified_in, unified_out, count_);
          unified_out.read_bytes(std::as_writable_bytes(std::span(out_)));
        },
        [&] { queue_.write_async(device_in_, in_), launch(queue_, count_), read(); }, {});
    const Graph graph = queue_.record([&](const Queue& recorder) { launch(recorder, count_); });
    add("graph of one launch", [&] { queue_.replay(graph).wait(); }, resident, read);
    add("changing scalar", [&, limit = count_]() mutable { launch(queue_, ++limit).wait(); }, resident, read);
  }

 private:
  Event launch(const Queue& queue, std::size_t limit) const {
    return queue.launch(typed_.kernel(), {.global = count_}, device_in_, device_out_, limit);
  }

  Session& session_;
  std::string device_;
  std::size_t count_;
  Queue queue_;
  TypedKernel<std::vector<float>, std::vector<float>> typed_;
  std::vector<float> in_;
  std::vector<float> out_;
  Buffer<float> device_in_;
  Buffer<float> device_out_;
};

}  // namespace

void time_interfaces(Session& session) {
  for (const std::string device : {"cpu", "cuda"}) {
    if (!session.engine.find_device(device)) continue;
    Table table{device + ": microseconds per call, on 4 KiB (small) and 64 MiB (large)", {"tenon", "queue calls"}};
    Interfaces(session, device, std::size_t{1} << 10).add_rows(table, "small");
    Interfaces(session, device, std::size_t{1} << 24).add_rows(table, "large");
    session.report.add(table);
  }
}

}  // namespace tenon::bench
