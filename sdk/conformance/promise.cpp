#include "promise.hpp"

#include <numeric>

namespace tenon::conformance {

std::vector<Registration>& registrations() {
  static std::vector<Registration> all;
  return all;
}

bool enrol(const Registration& registration) noexcept {
  registrations().push_back(registration);
  return true;
}

Ints ascending(std::size_t count, std::int32_t first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

tenon_code code_of(tenon_error* error) {
  try {
    check(error);
    return TENON_OK;
  } catch (const sdk::Error& failure) {
    return failure.code();
  }
}

void check_or_skip(tenon_error* error) {
  try {
    check(error);
  } catch (const sdk::Error& failure) {
    if (failure.code() != TENON_UNSUPPORTED) throw;
    throw NotClaimed(std::string("the plugin declines: ") + failure.what());
  }
}

tenon_stop cancelled() {
  return {[](void*) -> tenon_code { return TENON_CANCELLED; }, nullptr};
}

testing::AssertionResult same(const Ints& found, const Ints& expected) {
  if (found == expected) return testing::AssertionSuccess();
  const auto index = std::ranges::mismatch(found, expected).in1 - found.begin();
  return testing::AssertionFailure() << "element " << index << " is " << found.at(index) << ", not "
                                     << expected.at(index);
}

Promise::Promise(const Place& place)
    : subject(*place.subject),
      devices(*subject.tables->device),
      contexts(*subject.tables->context),
      engine(*subject.tables->engine),
      backend(place.backend),
      device_index(place.index),
      device(devices.device_at(backend, device_index)),
      info(sdk::read_struct(*devices.device_info(device))) {}

void Promise::TestBody() {
  try {
    context = make_context();
    queue = make_queue();
    verify();
  } catch (const NotClaimed& reason) {
    GTEST_SKIP() << reason.what();
  }
}

void Promise::TearDown() {
  // Both ways, since either may be what is broken.
  for (tenon_queue* used : queues_) {
    if (tenon_fence* fence = nullptr; code_of(contexts.queue_mark(used, &fence)) == TENON_OK) {
      std::uint32_t reached = 0;
      code_of(contexts.fence_wait(fence, TENON_FOREVER, &reached));
      contexts.fence_destroy(fence);
    }
    code_of(contexts.queue_finish(used));
  }
  for (; !endings_.empty(); endings_.pop_back()) endings_.back()();
}

void Promise::at_end(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  endings_.push_back(std::move(action));
}

Ints& Promise::keep(Ints values) {
  const std::scoped_lock lock(mutex_);
  return kept_.emplace_back(std::move(values));
}

tenon_context* Promise::make_context(tenon_device* on) {
  tenon_context* made = nullptr;
  check(contexts.context_create(on == nullptr ? device : on, &made));
  at_end([this, made] { contexts.context_destroy(made); });
  return made;
}

tenon_queue* Promise::make_queue(std::uint32_t flags, tenon_context* in) {
  tenon_queue* made = nullptr;
  check(contexts.queue_create(in == nullptr ? context : in, flags, &made));
  at_end([this, made] { contexts.queue_destroy(made); });
  const std::scoped_lock lock(mutex_);
  return queues_.emplace_back(made);
}

Memory Promise::allocate(std::uint64_t bytes, tenon_context* in, std::uint32_t access) {
  tenon_context* owner = in == nullptr ? context : in;
  Memory memory{.bytes = bytes};
  check(contexts.memory_allocate(owner, bytes, access, &memory.handle));
  at_end([this, owner, memory] { contexts.memory_free(owner, memory.handle, memory.bytes); });
  return memory;
}

tenon_fence* Promise::mark(tenon_queue* on) {
  tenon_fence* fence = nullptr;
  check(contexts.queue_mark(on, &fence));
  at_end([this, fence] { contexts.fence_destroy(fence); });
  return fence;
}

void Promise::write(tenon_queue* on, const Memory& to, Ints values) {
  check(contexts.queue_write(on, to.handle, 0, keep(std::move(values)).data(), to.bytes));
}

const Ints& Promise::read(tenon_queue* on, const Memory& from) {
  Ints& values = keep(Ints(from.bytes / 4, -1));
  check(contexts.queue_read(on, values.data(), from.handle, 0, from.bytes));
  return values;
}

void Promise::finish(tenon_queue* on) const { check(contexts.queue_finish(on)); }

void Promise::wait(tenon_fence* fence) const {
  if (!is_reached(fence, TENON_FOREVER)) throw std::logic_error("a wait without a timeout ended before its fence");
}

bool Promise::is_reached(tenon_fence* fence, std::uint64_t timeout_ns) const {
  std::uint32_t reached = 0;
  check(contexts.fence_wait(fence, timeout_ns, &reached));
  return reached != 0;
}

Memory Promise::upload(Ints values) {
  const Memory memory = allocate(4 * values.size());
  write(queue, memory, std::move(values));
  finish(queue);
  return memory;
}

Ints Promise::download(const Memory& from, tenon_queue* on) {
  const Ints& values = read(on == nullptr ? queue : on, from);
  finish(on == nullptr ? queue : on);
  return values;
}

void Promise::occupy(tenon_queue* on, int copies) {
  if (ballast_.handle == 0) {
    std::uint64_t bytes = std::uint64_t{info.type == TENON_DEVICE_GPU ? 256U : 8U} << 20;
    for (const std::uint64_t limit : {info.memory_bytes / 4, info.max_allocation_bytes}) {
      if (limit != 0) bytes = std::min(bytes, limit);
    }
    ballast_ = allocate(bytes);
  }
  const std::uint64_t half = ballast_.bytes / 2;
  for (int copy = 0; copy < copies; ++copy)
    check(contexts.queue_copy(on, ballast_.handle, half, ballast_.handle, 0, half));
}

bool Promise::returns_before_the_queue(const std::function<void(tenon_fence*)>& action) {
  using Clock = std::chrono::steady_clock;
  // On a busy machine one try proves nothing, so the work grows until it outlasts the action or takes long.
  bool was_ever_busy = false;
  const auto deadline = Clock::now() + std::chrono::milliseconds(1500);
  for (int copies = 16; was_ever_busy ? Clock::now() < deadline : copies <= 128; copies *= 2) {
    occupy(queue, copies);
    tenon_fence* end = mark(queue);
    if (is_reached(end)) continue;
    was_ever_busy = true;
    action(end);
    if (!is_reached(end)) return true;
  }
  if (!was_ever_busy) throw NotClaimed("the queue finishes each command as it is submitted");
  return false;
}

}  // namespace tenon::conformance
