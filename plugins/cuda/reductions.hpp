// The driver hands out a cubin only when it assembles for linking, and then a thread waits for the result of every
// atomic, even one that nothing reads.
//
//   atom.global.add.u32 %r7, [%rd1], 1;   =>   red.global.add.u32 [%rd1], 1;
#pragma once

#include <string>
#include <string_view>

namespace tenon::cuda {

/// A compiler's PTX with reductions in place of those atomics.
std::string with_reductions(std::string_view ptx);

}  // namespace tenon::cuda
