// Fails a driver's calls in turn, under one use of all that a backend offers.
#pragma once

#include <dlfcn.h>

#include <set>

#include "driver_faults.hpp"
#include "helpers.hpp"

namespace tenon::test {

/// Loads a library of tests/stand-in. Call it in a process that has not used that driver yet.
inline DriverFaults& load_faults(const std::string& library) {
  void* loaded = dlopen(build_path("tests/stand-in/" + library).c_str(), RTLD_NOW);
  if (loaded == nullptr) throw std::runtime_error(dlerror());
  return *static_cast<DriverFaults*>(dlsym(loaded, "tenon_driver_faults"));
}

/// A step that fails is tried again on the same objects, and must then work. It returns the errors. `more` is one more
/// step.
inline std::vector<Error> use_everything(const std::string& selector, const EngineOptions& options,
                                         const std::function<void(const Context&)>& more = {}) {
  std::vector<Error> errors;
  Queue queue;
  const auto step = [&](const std::function<void()>& action) {
    const auto whole = [&] { action(), queue ? queue.finish() : void(); };
    try {
      whole();
    } catch (const Error& error) {
      errors.push_back(error);
      // This reports a failure that the queue still holds, and clears it.
      if (queue) std::ignore = throws(error.kind(), {}, [&] { queue.finish(); });
      whole();
    }
  };
  Context context;
  Queue timed;
  Kernel add;
  Buffer<int> x;
  std::vector<int> host(3 << 20);
  step([&] { context = Engine(options).context(selector); });
  step([&] { queue = context.create_queue(); });
  step([&] { add = context.compile(add_opencl); });
  step([&] { x = context.allocate<int>(host.size()); });
  for (const std::size_t count : {std::size_t{4}, std::size_t{1} << 18, host.size()}) {
    step([&] { queue.write(x.view(0, count), std::span(host).first(count)); });
    step([&] { queue.read(std::span(host).first(count), x.view(0, count)); });
  }
  step([&] { queue.fill(x.view(0, 64), 7), queue.copy(x.view(64, 64), x.view(0, 64)); });
  step([&] { queue.copy(x, {.origin = {0, 8, 0}, .row = 8}, x, {.row = 8}, {2, 2}); });
  step([&] { queue.launch(add, {.global = 4}, x.view(1024, 4), 1); });
  step([&] {
    const Graph graph = queue.record([&](const Queue& recorder) {
      recorder.fill(x.view(0, 64), 7), recorder.copy(x.view(64, 64), x.view(0, 64));
      for (const int n : {1, 2}) recorder.launch(add, {.global = 4}, x, n);
    });
    queue.replay(graph);
    graph.set_argument(0, "n", 3);
    queue.replay(graph);
  });
  step([&] {
    timed = context.create_queue({.profiling = true});
    timed.await(queue.launch(add, {.global = 4}, x, 1));
    std::ignore = timed.launch(add, {.global = 4}, x, 1).duration();
  });
  step([&] { std::ignore = context.allocate_pinned<int>(4); });
  if (more) step([&] { more(context); });
  return errors;
}

/// Fails the first, the middle and the last call of each function, which `use` is told. A backend may make up for one.
inline void fail_each_call(DriverFaults& faults, int status,
                           const std::function<std::vector<Error>(const std::string&)>& use,
                           const std::function<bool(const std::string&, const Error&)>& is_clear) {
  use("");
  faults.take_calls();
  ASSERT_THAT(use(""), testing::IsEmpty());
  const int lasting = faults.handles;
  std::set<std::string> reported;
  for (const auto& [function, calls] : faults.take_calls()) {
    for (const int after : std::set{0, calls / 2, calls - 1}) {
      SCOPED_TRACE(function + ", call " + std::to_string(after));
      faults.plan(function, status, after);
      std::vector<Error> errors;
      EXPECT_NO_THROW(errors = use(function));
      for (const Error& error : errors) EXPECT_TRUE(is_clear(function, error)) << error.what();
      if (!errors.empty()) reported.insert(function);
      ASSERT_EQ(faults.handles, lasting);
    }
  }
  EXPECT_GE(reported.size(), 25);
}

}  // namespace tenon::test
