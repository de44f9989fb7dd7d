#include "activities.hpp"

#include <algorithm>
#include <any>
#include <format>
#include <numeric>
#include <thread>

namespace tenon::soak {
namespace {

using namespace std::chrono_literals;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr const char* step_source = R"(
  kernel void step_all(global uint* x, uint a, uint b) { x[get_global_id(0)] = x[get_global_id(0)] * a + b + EXTRA; })";
constexpr const char* cuda_step_source = R"(
  __global__ void step_all(unsigned* x, unsigned a, unsigned b) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = x[i] * a + b + EXTRA;
  })";

/// Every size and offset is a multiple of this, which suits any device's views.
constexpr std::size_t unit = 256;

/// What the kernel does. Steps compose, so a chain of any length is checked in one pass.
struct Step {
  Word a = 1;
  Word b = 0;

  static Step any(const Turn& turn) { return {static_cast<Word>(turn.random() | 1), static_cast<Word>(turn.random())}; }
  void then(Step next) { *this = {a * next.a, next(b)}; }
  Word operator()(Word x) const { return (x * a) + b; }
};

Words some_words(const Turn& turn) {
  Words words(unit * (1 + turn.below(std::size_t{1} << turn.below(turn.one_in(100) ? 13 : 7))));
  std::iota(words.begin(), words.end(), static_cast<Word>(turn.random()));
  return words;
}

void expect(std::span<const Word> found, std::span<const Word> start, Step applied) {
  for (std::size_t index = 0; index < start.size(); ++index) {
    if (found[index] == applied(start[index])) continue;
    throw std::runtime_error(
        std::format("element {} of {} is {}, not {}", index, start.size(), found[index], applied(start[index])));
  }
}

/// Whether `action` was cancelled or timed out.
bool is_stopped(const auto& action) {
  try {
    action();
    return false;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::cancelled && error.kind() != ErrorKind::timed_out) throw;
    return true;
  }
}

bool uses_drivers_compiler(const Turn& turn) { return turn.context.device().info().backend == "opencl"; }

/// PoCL compiles for each new local size.
LaunchOptions over(std::size_t count) { return {.global = count, .local = 64}; }

ExecuteOptions on(const Context& context, std::size_t count) {
  return {.global = count, .local = 64, .device = context.device().id()};
}

Event launch_step(const Turn& turn, const Queue& queue, const auto& buffer, Step& applied) {
  const Step step = Step::any(turn);
  applied.then(step);
  return queue.launch(turn.world.step, over(buffer.size()), buffer, step.a, step.b);
}

Queue new_queue(const Turn& turn) {
  return turn.context.create_queue({.profiling = turn.one_in(4), .priority = static_cast<Priority>(turn.below(3))});
}

Queue any_queue(const Turn& turn) { return turn.one_in(2) ? turn.context.default_queue() : new_queue(turn); }
const Context& any_context(const Turn& turn) { return turn.world.contexts[turn.below(turn.world.contexts.size())]; }

void launch_chain(const Turn& turn) {
  const Queue queue = any_queue(turn);
  const Words start = some_words(turn);
  const auto buffer = turn.context.upload(start);
  Step applied;
  std::vector<Event> held;
  for (Word left = 1 + turn.below(start.size() == unit ? 200 : 8); left > 0; --left) {
    const Event event = launch_step(turn, queue, buffer, applied);
    if (turn.one_in(8)) held.push_back(event);
    if (turn.one_in(16)) std::ignore = event.wait_for(std::chrono::microseconds(turn.below(50)));
  }
  std::ranges::shuffle(held, turn.random);
  wait_all(held);
  expect(queue.read(buffer), start, applied);
}

void copy_and_fill(const Turn& turn) {
  const Queue queue = any_queue(turn);
  Words expected = some_words(turn);
  const Words start = expected;
  const auto first = turn.context.allocate<Word>(start.size());
  const auto second = turn.context.allocate<Word>(start.size());
  queue.write_async(first, start);
  const std::size_t offset = unit * turn.below(start.size() / unit);
  Step applied;
  launch_step(turn, queue, first.view(offset, start.size() - offset), applied);
  std::ranges::transform(std::span(start).subspan(offset), &expected[offset], applied);
  queue.copy(second, first);
  const std::size_t filled = turn.below(start.size());
  queue.fill(second.view(0, filled), applied.b);
  std::fill_n(expected.begin(), filled, applied.b);

  if (turn.one_in(2)) return expect(queue.map(second, Access::read), expected, {});
  const Queue other = any_context(turn).default_queue();
  const auto third = other.context().allocate<Word>(start.size());
  other.copy_from(third, queue, second);
  expect(other.read(third), expected, {});
}

void order_queues(const Turn& turn) {
  const std::array queues{any_queue(turn), new_queue(turn), turn.context.create_queue({.out_of_order = true})};
  const Words start = some_words(turn);
  const auto buffer = turn.context.upload(start);
  Step applied;
  Event last = queues[0].barrier();
  for (int count = 0; count < 6; ++count) {
    const Queue& queue = queues.at(turn.below(queues.size()));
    queue.await(last);
    last = launch_step(turn, queue, buffer, applied);
  }
  last.wait();
  expect(queues[0].read(buffer), start, applied);
}

void replay_graph(const Turn& turn) {
  const Queue queue = any_queue(turn);
  const Words start = some_words(turn);
  const auto buffer = turn.context.upload(start);
  const auto copy = turn.context.allocate<Word>(start.size());
  Step first;
  Step second;
  Graph graph = queue.record([&](const Queue& recorder) {
    launch_step(turn, recorder, buffer, first);
    launch_step(turn, recorder, buffer, second);
    recorder.copy(copy, buffer);
  });
  Step applied;
  for (Word left = 1 + turn.below(6); left > 0; --left) {
    if (turn.one_in(2)) graph.set_argument(1, 2, second.b = turn.random());
    queue.replay(graph);
    applied.then(first);
    applied.then(second);
  }
  graph = {};
  expect(queue.read(copy), start, applied);
}

void cancel_launches(const Turn& turn) {
  const Queue queue = new_queue(turn);
  const Words start = some_words(turn);
  const auto buffer = turn.context.upload(start);
  std::stop_source source;
  LaunchOptions options = over(start.size());
  options.stop = source.get_token();
  if (turn.one_in(4)) options.timeout = std::chrono::microseconds(turn.below(100));
  constexpr Word launches = 4;
  const Word stop_before = turn.below(launches + 1);
  Event last;
  for (Word count = 0; count < launches; ++count) {
    if (count == stop_before) source.request_stop();
    last = queue.launch(turn.world.step, options, buffer, 1U, 1U);
  }
  source.request_stop();
  is_stopped([&] { last.wait(source.get_token()); });
  const bool stopped = is_stopped([&] { queue.finish(); });
  if (!stopped && stop_before < launches) throw std::runtime_error("a cancelled launch was not reported");

  const Words found = queue.read(buffer);
  if (!stopped) return expect(found, start, {1, launches});
  for (std::size_t index = 0; index < start.size(); ++index) {
    if (found[index] - start[index] > stop_before) throw std::runtime_error("a launch ran after it was cancelled");
  }
}

void execute_on_host_memory(const Turn& turn) {
  const Words start = some_words(turn);
  Words words = start;
  const Step step = Step::any(turn);
  ExecuteOptions options = on(turn.context, start.size());
  if (turn.one_in(2)) options.timeout = std::chrono::microseconds(turn.below(300));
  const Engine& engine = turn.world.engine;
  const bool stopped = is_stopped([&] {
    turn.one_in(8) ? engine.execute_async(turn.world.step, options, words, step.a, step.b).get()
                   : engine.execute(turn.world.step, options, words, step.a, step.b);
  });
  if (stopped) engine.execute(turn.world.step, on(turn.context, start.size()), words = start, step.a, step.b);
  expect(words, start, step);
}

void move_unified_buffers(const Turn& turn) {
  Words start = some_words(turn);
  const UnifiedBuffer buffer(start);
  Step applied;
  for (int count = 0; count < 5; ++count) {
    launch_step(turn, turn.one_in(3) ? any_context(turn).default_queue() : any_queue(turn), buffer, applied);
    if (turn.one_in(3)) expect(buffer.read(), start, applied);
    if (!turn.one_in(3)) continue;
    std::ranges::reverse(start);
    buffer.write(start);
    applied = {};
  }
  expect(buffer.read(), start, applied);
  any_queue(turn).launch(turn.world.step, over(unit), turn.world.tally, 1U, 1U);
  ++turn.world.tallied;
}

/// Queues work, and drops every handle in some order before it waits.
void abandon(const Turn& turn, Context context, Kernel kernel, std::any more = {}) {
  const Words start = some_words(turn);
  Words found(start.size());
  const Step step = Step::any(turn);
  Queue queue = context.create_queue();
  auto buffer = context.allocate<Word>(start.size());
  queue.write_async(buffer, start);
  queue.launch(kernel, over(start.size()), buffer, step.a, step.b);
  const Event done = queue.read_async(found, buffer);
  std::array<std::any, 5> handles{std::move(context), std::move(kernel), std::move(queue), std::move(buffer),
                                  std::move(more)};
  std::ranges::shuffle(handles, turn.random);
  for (std::any& handle : handles) handle.reset();
  done.wait();
  expect(found, start, step);
}

void drop_handles(const Turn& turn) { abandon(turn, turn.context, turn.world.step); }

void drop_context(const Turn& turn) { abandon(turn, turn.context.device().create_context(), turn.world.step); }

void drop_engine(const Turn& turn) {
  std::optional<Engine> engine(turn.world.options);
  Context context = engine->context(turn.context.device().id());
  Kernel kernel = context.compile(step_source, {.defines = {"EXTRA=0"}});
  abandon(turn, std::move(context), std::move(kernel), *std::exchange(engine, {}));
}

void close_context_in_use(const Turn& turn) {
  const Context context = turn.context.device().create_context();
  const Queue queue = context.create_queue();
  if (!turn.one_in(4)) std::ignore = turn.world.step.info(context);
  const Words start = some_words(turn);
  const UnifiedBuffer buffer(start);
  const std::jthread closer([&context, delay = std::chrono::microseconds(turn.below(1000))] {
    std::this_thread::sleep_for(delay);
    context.close();
  });
  Step applied;
  try {
    for (Step next;; applied = next) launch_step(turn, queue, buffer, next);
  } catch (const Error& error) {
    const bool is_closed = std::string_view(error.what()).ends_with("is closed");
    if (!is_closed && error.kind() != ErrorKind::cancelled) throw;
  }
  expect(buffer.read(), start, applied);
}

/// Threads often meet on one source. A driver's compiler is slow and keeps memory of its own, so it gets few.
void compile_and_run(const Turn& turn) {
  const Word extra = turn.below(uses_drivers_compiler(turn) ? 2 : turn.one_in(2) ? 8 : 1'000'000);
  const bool takes_cuda = std::ranges::contains(turn.context.device().info().languages, Language::cuda);
  const Source source = takes_cuda && turn.one_in(3) ? cuda_step_source : step_source;
  CompileOptions options{.defines = {std::format("EXTRA={}", extra)}};
  if (turn.one_in(2)) options.timeout = std::chrono::microseconds(turn.below(100'000));
  Kernel kernel;
  if (is_stopped([&] { kernel = turn.context.compile(source, options); })) return;
  const Words start = some_words(turn);
  Words words = start;
  turn.world.engine.execute(kernel, on(turn.context, start.size()), words, 3U, 5U);
  expect(words, start, {3, 5 + extra});
}

void compile_wrong_source(const Turn& turn) {
  if (uses_drivers_compiler(turn)) return compile_and_run(turn);
  const std::string name = std::format("unknown_{}", turn.random());
  try {
    std::ignore = turn.context.compile(step_source, {.defines = {"EXTRA=" + name}});
  } catch (const CompilationError& error) {
    if (std::string_view(error.what()).contains(name)) return;
  }
  throw std::runtime_error("the error in a source was not named");
}

constexpr Activity all_activities[] = {{"launch chains", launch_chain, false},
                                       {"copies and fills", copy_and_fill, false},
                                       {"events between queues", order_queues, false},
                                       {"graphs", replay_graph, false},
                                       {"cancelled launches", cancel_launches, false},
                                       {"execute", execute_on_host_memory, false},
                                       {"unified buffers", move_unified_buffers, false},
                                       {"dropped handles", drop_handles, false},
                                       {"dropped contexts", drop_context, true},
                                       {"dropped engines", drop_engine, true},
                                       {"contexts closed in use", close_context_in_use, true},
                                       {"compiles, some cancelled", compile_and_run, true},
                                       {"compile errors", compile_wrong_source, true}};

}  // namespace

World::World(const EngineOptions& settings, const std::vector<std::string>& selectors)
    : options(settings), engine(settings), tally(unit) {
  for (const std::string& selector : selectors) contexts.push_back(engine.context(selector));
  if (selectors.empty()) {
    for (const Device& device : engine.devices()) contexts.push_back(engine.context(device));
  }
  if (contexts.empty()) contexts.push_back(engine.context());
  step = contexts.front().compile(step_source, {.defines = {"EXTRA=0"}});
  for (const Context& context : contexts) {
    context.default_queue().launch(step, over(unit), tally, 1U, 1U).wait();
    ++tallied;
    // Threads that start with the first large copy or launch would otherwise look like growth.
    const auto large = context.upload(Words(unit << 12));
    context.default_queue().launch(step, over(large.size()), large, 1U, 1U).wait();
  }
}

void World::check_tally() const { expect(tally.read(), Words(unit), {1, tallied}); }

std::span<const Activity> activities() { return all_activities; }

}  // namespace tenon::soak
