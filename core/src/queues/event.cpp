#include <tenon/event.hpp>

#include "base/handles.hpp"
#include "devices/context.hpp"

namespace tenon {

using detail::state;

void Event::wait(const std::stop_token& stop) const { state(*this).lane->wait(state(*this), {stop}); }

bool Event::wait_for(std::chrono::nanoseconds timeout, const std::stop_token& stop) const {
  return state(*this).lane->wait(state(*this), {stop}, std::max(timeout, {}));
}

std::chrono::nanoseconds Event::duration() const { return state(*this).lane->duration(state(*this)); }

NativeHandle Event::native() const {
  detail::Ticket& ticket = state(*this);
  const auto context = ticket.lane->setup().context.lock();
  if (!context) detail::refuse("the context is closed");
  context->keeper->check_open();
  const tenon_interop_table& interop = context->device.interop();
  detail::Fence fence = ticket.lane->exported_fence(ticket);
  if (!fence) {
    // Its queue was dropped and has finished, so the fence of an empty queue says the same.
    detail::Resource claim;
    const auto empty = context->open_lane(claim, {}, {.leased = true});
    fence = ticket.lane->exported_fence(ticket, empty->exported_fence(*empty->mark()));
  }
  return interop.fence_export(fence.get());
}

void wait_all(std::span<const Event> events, const std::stop_token& stop) {
  detail::for_all(events, [&](const Event& event) { event.wait(stop); });
}

}  // namespace tenon
