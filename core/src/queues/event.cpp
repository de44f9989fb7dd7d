#include <tenon/event.hpp>

#include "base/handles.hpp"
#include "queues/lane.hpp"

namespace tenon {

using detail::state;

void Event::wait(const std::stop_token& stop) const { state(*this).lane->wait(state(*this), {stop}); }

bool Event::wait_for(std::chrono::nanoseconds timeout, const std::stop_token& stop) const {
  return state(*this).lane->wait(state(*this), {stop}, std::max(timeout, {}));
}

std::chrono::nanoseconds Event::duration() const { return state(*this).lane->duration(state(*this)); }

NativeHandle Event::native() const { return state(*this).lane->export_fence(state(*this)); }

void wait_all(std::span<const Event> events, const std::stop_token& stop) {
  detail::for_all(events, [&](const Event& event) { event.wait(stop); });
}

}  // namespace tenon
