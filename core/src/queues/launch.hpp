// Submitting a kernel.
#pragma once

#include <span>
#include <tenon/queue.hpp>
#include <vector>

#include "compile/program.hpp"
#include "queues/queue.hpp"

namespace tenon::detail {

/// The arguments hold no host memory and no unified buffer. `stop`, if given, replaces those in `options`.
Event submit_launch(QueueState& queue, const Binding& kernel, const LaunchOptions& options,
                    std::span<const ArgumentView> arguments, const Stop* stop);

std::vector<ArgumentView> views_of(const Arguments& arguments);

}  // namespace tenon::detail
