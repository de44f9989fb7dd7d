// The native_ and half_ functions. A GPU has an instruction for most of them. The host takes only those shortcuts that
// give the same bits on every processor.

// sin(x + quarter_turns * pi/2) by one polynomial over half a turn. Like a GPU's, it is meant for angles of few turns.
static float quick_sine(float x, float quarter_turns) {
  const float rounded = fma(x, M_1_PI_F, quarter_turns / 2) + 0x1.8p23f;
  const float half_turns = (rounded - 0x1.8p23f) - quarter_turns / 2;
  const float rest = fma(half_turns, 0x1.777a5cp-24f, fma(half_turns, -M_PI_F, x));
  const float z = rest * rest;
  const float tail = fma(fma(fma(2.60702516e-06f, z, -0.000198103154f), z, 0.0083330783f), z, -0.166666601f);
  return as_float(as_uint(fma(rest * z, tail, rest)) ^ as_uint(rounded) << 31);
}

FLOAT_FUNCTION(native_sin) { return __tenon_is_ptx() ? __nvvm_sin_approx_ftz_f(x) : quick_sine(x, 0); }
FLOAT_FUNCTION(native_cos) { return __tenon_is_ptx() ? __nvvm_cos_approx_ftz_f(x) : quick_sine(x, 1); }
FLOAT_FUNCTION(native_tan) { return native_divide(native_sin(x), native_cos(x)); }
FLOAT_FUNCTION(native_exp2) {
  return exp2_in_range(__tenon_is_ptx() ? x : at_least(at_most(x, 128.0f), -127.0f), 1.0f);
}
FLOAT_FUNCTION(native_exp) { return native_exp2(x * M_LOG2E_F); }
FLOAT_FUNCTION(native_exp10) { return native_exp2(x * 3.32192809f); }
FLOAT_FUNCTION(native_log2) { return __tenon_is_ptx() ? __nvvm_lg2_approx_ftz_f(x) : log2(x); }
FLOAT_FUNCTION(native_log) { return __tenon_is_ptx() ? native_log2(x) * M_LN2_F : log(x); }
FLOAT_FUNCTION(native_log10) { return native_log2(x) * 0.301029996f; }
FLOAT_FUNCTION(native_sqrt) { return __tenon_is_ptx() ? __nvvm_sqrt_approx_ftz_f(x) : sqrt(x); }
FLOAT_FUNCTION(native_rsqrt) { return __tenon_is_ptx() ? __nvvm_rsqrt_approx_ftz_f(x) : rsqrt(x); }
FLOAT_FUNCTION(native_recip) { return native_divide(1.0f, x); }

WIDEN2(float, native_divide, float, float)
BUILTIN float native_divide(float x, float y) { return __tenon_is_ptx() ? __nvvm_div_approx_ftz_f(x, y) : x / y; }
WIDEN2(float, native_powr, float, float)
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

// The half_ functions have an error bound and defined special cases, which the native ones do not.
#define AS_ACCURATE(name) \
  FLOAT_FUNCTION(half_##name) { return name(x); }
AS_ACCURATE(sin)
AS_ACCURATE(cos)
AS_ACCURATE(tan)
AS_ACCURATE(exp)
AS_ACCURATE(exp2)
AS_ACCURATE(exp10)
AS_ACCURATE(log)
AS_ACCURATE(log2)
AS_ACCURATE(log10)
AS_ACCURATE(sqrt)
AS_ACCURATE(rsqrt)
WIDEN2(float, half_powr, float, float)
BUILTIN float half_powr(float x, float y) { return powr(x, y); }
