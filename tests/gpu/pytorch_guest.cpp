// Tenon as a Python extension would use it, for pytorch_test.py. An exception ends the process with its message.
#include <tenon/tenon.hpp>

namespace {

struct Guest {
  tenon::Engine engine{{.settings = {{"cache.enabled", "false"}}}};
  tenon::Context context = engine.context("cuda");
  tenon::Kernel increment = context.compile("kernel void increment(global float* x) { x[get_global_id(0)] += 1; }");
  tenon::Queue queue;
};

Guest& guest() {
  static Guest instance;
  return instance;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void guest_use_stream(void* stream) { guest().queue = guest().context.import_queue(stream); }

/// It only submits the launch.
void guest_increment(void* tensor, std::size_t count) {
  guest().queue.launch(guest().increment, {.global = count}, guest().context.import_buffer<float>(tensor, count));
}

/// Adds 1 to a value, with memory and a queue of Tenon's own.
float guest_work_alone(float value) {
  std::vector<float> values(1 << 20, value);
  guest().engine.execute(guest().increment, {.global = values.size(), .device = "cuda"}, values);
  return values.back();
}

void guest_close() { guest().engine.close(); }
}
#pragma GCC visibility pop
