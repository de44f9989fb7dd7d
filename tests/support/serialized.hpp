#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

namespace tenon::test {

/// Ends the test as skipped under a tool that waits for the whole GPU at calls of its own choosing.
inline void skip_if_the_gpu_is_serialized() {
  if (std::getenv("TENON_TEST_SERIALIZED_GPU") == nullptr) return;
  [] { GTEST_SKIP() << "it needs the GPU to run things side by side"; }();
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

}  // namespace tenon::test
