#include <assert.h>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <math_constants.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <limits>
#include <type_traits>
#include <utility>

#include "check.cuh"

static_assert(sizeof(int8_t) == 1 && sizeof(std::uint16_t) == 2 && sizeof(uint) == 4 && sizeof(uintptr_t) == 8);
static_assert(INT64_MIN == LLONG_MIN && UINT32_MAX == UINT_MAX && UINT64_C(1) << 63 > LONG_MAX &&
              offsetof(int4, z) == 8);
static_assert(std::numeric_limits<short>::min() == SHRT_MIN && std::numeric_limits<uint64_t>::max() == ULLONG_MAX);
static_assert(std::numeric_limits<float>::lowest() == -FLT_MAX && std::numeric_limits<double>::digits10 == DBL_DIG);
static_assert(cuda::std::numeric_limits<float>::epsilon() == FLT_EPSILON && cuda::std::is_same_v<int32_t, int>);
static_assert(std::is_same_v<std::common_type_t<char, const float&>, float> && std::is_convertible_v<int, double>);
static_assert(std::is_same_v<std::make_unsigned_t<long>, size_t> && std::is_same_v<std::decay_t<int (&)[2]>, int*>);
static_assert(std::is_integral_v<const bool> && !std::is_unsigned_v<float> && std::is_pointer_v<int* const>);

template <size_t... Index>
__device__ size_t sum_indices(std::index_sequence<Index...>) {
  return (Index + ...);
}

TEST(has_the_usual_headers) {
  const int id = thread_in_grid();
  CHECK(std::isinf(INFINITY * ONE) && isnan(NAN * ONE) && HUGE_VAL > DBL_MAX && CUDART_INF_F == INFINITY);
  CHECK(std::abs(std::cos(M_PI * ONE) + 1) < 1e-15 && (float)M_PI == CUDART_PI_F && M_LN2 == CUDART_LN2);
  CHECK(sqrt(16 * ONE) == 4 && fabs(pow(3.0f * ONE, 2.0) - 9) < 1e-14 && std::fmax(ONE, 2) == 2);
  CHECK(fmod(16777217 * ONE, 2.0f) == 1 && ldexp(3, ONE) == 6 && fma(ONE, 2.0f, 3.0) == 5 && !std::isnan(ONE));
  CHECK(std::min(id, 5) == min(id, 5) && std::clamp(id, 3, 9) == max(3, min(id, 9)));
  std::array<int, 3> values{id, 1, 2};
  std::swap(values.front(), values[2]);
  CHECK(values.back() == id && std::make_pair(1, id) < std::make_pair(2, 0));
  CHECK(sum_indices(std::make_index_sequence<5>()) == 10);
  const cuComplex z = make_cuComplex(3 * ONE, 4);
  CHECK(fabsf(cuCabsf(z) - 5) < 1e-6f && cuCrealf(cuCmulf(z, cuConjf(z))) == 25);
  CHECK(fabs(cuCimag(cuCdiv(make_cuDoubleComplex(25, 0), cuComplexFloatToDouble(z))) + 4) < 1e-14);
}
