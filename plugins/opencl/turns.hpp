// PoCL keeps one entry for each width of grid and kind of offset that a kernel has run with, in one table for the whole
// process. Before version 7, a launch that ends releases the entry that was used last, which may be another launch's,
// and PoCL then aborts on an assertion. So there, the launches of a kernel take turns across all queues and contexts.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "device.hpp"

namespace tenon::opencl {

class Turns {
 public:
  /// Null where the driver needs none. Kernels of one name share them, since only PoCL knows which are the same.
  static std::shared_ptr<Turns> of(const Device& device, const std::string& kernel);

  /// `enqueue` gets the event to wait for, or null, and gives the launch's own. It waits for no work.
  void take(cl_context context, cl_command_queue queue, const std::function<EventHandle(cl_event)>& enqueue);

 private:
  std::mutex mutex_;
  EventHandle last_;
  cl_context last_context_ = nullptr;
  cl_command_queue last_queue_ = nullptr;
};

}  // namespace tenon::opencl
