#include "turns.hpp"

#include <cstdlib>
#include <map>

namespace tenon::opencl {
namespace {

bool mixes_up_launches(const Device& device) {
  return query<std::string>(cl().platform_info, device.platform, CL_PLATFORM_NAME) == "Portable Computing Language" &&
         device.info().type == TENON_DEVICE_CPU &&
         std::strtol(device.property<std::string>(CL_DRIVER_VERSION).c_str(), nullptr, 10) < 7;
}

/// An event of `context` that completes when one of another context has ended.
EventHandle mirror(cl_event foreign, cl_context context) {
  EventHandle own(cl().create_user_event(context));
  cl().retain_event(own.get());
  EventHandle for_callback(own.get());
  const auto complete = [](cl_event /*ended*/, cl_int /*status*/, void* user) {
    const EventHandle event(static_cast<cl_event>(user));
    cl().complete_user_event.unchecked(event.get(), CL_COMPLETE);
  };
  cl().on_event(foreign, CL_COMPLETE, +complete, for_callback.get());
  std::ignore = for_callback.release();
  return own;
}

}  // namespace

std::shared_ptr<Turns> Turns::of(const Device& device, const std::string& kernel) {
  if (!mixes_up_launches(device)) return nullptr;
  struct Registry {
    std::mutex mutex;
    std::map<std::string, std::weak_ptr<Turns>> by_kernel;
  };
  static auto* const registry = new Registry;
  const std::scoped_lock lock(registry->mutex);
  std::erase_if(registry->by_kernel, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Turns> turns = registry->by_kernel[kernel].lock();
  if (!turns) registry->by_kernel[kernel] = turns = std::make_shared<Turns>();
  return turns;
}

void Turns::take(cl_context context, cl_command_queue queue, const std::function<EventHandle(cl_event)>& enqueue) {
  const std::scoped_lock lock(mutex_);
  if (!last_ || queue == last_queue_ ||
      query<cl_int>(cl().event_info, last_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE) {
    last_ = enqueue(nullptr);
  } else {
    last_ = enqueue(context == last_context_ ? last_.get() : mirror(last_.get(), context).get());
  }
  last_context_ = context;
  last_queue_ = queue;
}

}  // namespace tenon::opencl
