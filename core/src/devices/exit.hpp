// Lets queued work finish before exit() starts to destroy the drivers that are running it.
#pragma once

#include <memory>

namespace tenon::detail {

class Runtime;

/// Call it after a driver has started.
void settle_before_exit(const std::weak_ptr<Runtime>& runtime);

}  // namespace tenon::detail
