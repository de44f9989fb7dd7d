// clock is built in.
#pragma once

namespace std {
using ::clock;
using ::clock_t;
}  // namespace std
