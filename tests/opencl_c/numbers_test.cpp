// The built-ins that compute with numbers, against long double and 128-bit integers.
#include <array>
#include <bit>
#include <iostream>

#include "math_functions.hpp"
#include "numbers.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE_ON(OpenclCNumbers, "cpu", "cuda");

class Sampler {
 public:
  long double uniform(long double bound) { return std::uniform_real_distribution(-bound, bound)(random_); }
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  long double real(const NumberType& type) {
    const RealFormat format = type.format();
    const long double range = format.max_exponent + format.digits;
    const long double small = std::ldexp(uniform(1), -between(0, format.digits));
    const std::array<long double, 10> kinds{type.decode(random_()),
                                            type.decode(random_()),
                                            uniform(1),
                                            uniform(4),
                                            uniform(30),
                                            uniform(range),
                                            std::ldexp(uniform(1), between(-format.digits, 64)),
                                            between(-1, 1) + small,
                                            (between(-80, 80) / 2.0L) + (between(0, 1) * small),
                                            between(-40000, 40000) * reference::pi / 2};
    return type.nearest(kinds[between(0, kinds.size() - 1)]);
  }

  /// Of any size, and often next to a power of two, or at a tie when it is rounded.
  long double boundary(const NumberType& type) {
    const long double power = std::ldexp(between(0, 1) == 0 ? 1.0L : -1.0L, between(-26, 65));
    const long double tie = std::ldexp(power * between(-4, 4), -std::array{11, 24, 53}[between(0, 2)]);
    const std::array<long double, 4> kinds{type.decode(random_()), power * uniform(1), power + (between(-4, 4) / 2.0L),
                                           power + tie};
    return type.decode(type.encode(kinds[between(0, kinds.size() - 1)]) + between(-1, 1));
  }

 private:
  std::mt19937_64 random_{12};
};

Numbers special_values(const NumberType& type) {
  const RealFormat format = type.format();
  Numbers values{NAN};
  for (const long double size :
       {0.0L, 0.5L, 1.0L, 1.5L, 2.0L, 3.0L, HUGE_VALL, 1 - format.ulp(0.5L), format.smallest(),
        format.smallest_normal(), format.largest(), 1 / format.ulp(1), std::log(format.largest()),
        std::log(2 * format.largest()), std::log10(format.largest())}) {
    values.insert(values.end(), {type.nearest(size), type.nearest(-size)});
  }
  return values;
}

/// x, y, z and n. Some of the exponents y and n are chosen so that a power of x is in range.
std::vector<Numbers> math_inputs(const NumberType& type) {
  std::vector<Numbers> inputs(4);
  const auto add = [&](long double x, long double y, long double z, long double n) {
    for (std::size_t index = 0; index < 4; ++index) inputs[index].push_back(std::array{x, y, z, n}[index]);
  };
  const Numbers specials = special_values(type);
  const std::array<int, 10> special_n{0, 1, -1, 2, -2, 3, -3, 4, INT_MAX, INT_MIN};
  for (const long double x : specials) {
    for (std::size_t index = 0; index < specials.size(); ++index) add(x, specials[index], 0, special_n[index % 10]);
  }
  // The float and the double that lie closest to a multiple of pi/2, and others that come close.
  for (const long double x :
       {16367173 * 0x1p72L, 6381956970095103 * 0x1p797L, 214112296674652.0L, 6134899525417045.0L}) {
    add(type.nearest(x), 1, 0, 1);
  }
  Sampler sampler;
  const int range = type.format().max_exponent + type.format().digits;
  for (std::size_t count = 0; count < scaled(12000); ++count) {
    const long double x = sampler.real(type);
    const long double power = sampler.uniform(range) / std::log2(std::abs(x));
    add(x, count % 3 == 0 ? type.nearest(power) : sampler.real(type), sampler.real(type),
        std::array{int_type.nearest(power), std::rint(sampler.uniform(9)),
                   std::rint(sampler.uniform(2 * range))}[count % 3]);
  }
  return inputs;
}

/// Infinite where section 7.5 fixes the result and this is another.
long double error_in_ulps(const MathFunction& function, const Operands& a, long double result) {
  const long double wanted = function.reference(a);
  const RealFormat& format = a.format;
  const auto is_special = [](long double x) { return x == 0 || std::abs(x) == 1 || !std::isfinite(x); };
  const bool is_fixed = wanted == 0 || !std::isfinite(wanted) || function.float_ulps == MathFunction::exact ||
                        (is_special(a.x) && is_special(a.y) && is_special(a.z) && std::abs(wanted) <= 2 &&
                         wanted * 4 == std::rint(wanted * 4));
  if (is_fixed) return is_identical(result, format.round(wanted)) ? 0 : HUGE_VALL;
  if (std::isnan(result) || std::signbit(result) != std::signbit(wanted)) {
    if (std::isnan(result) || function.floor == 0) return HUGE_VALL;
  }
  const long double overflow = std::ldexp(2.0L, format.max_exponent);
  const long double distance = std::clamp(result, -overflow, overflow) - std::clamp(wanted, -overflow, overflow);
  return std::abs(distance) / format.ulp(std::max(std::abs(wanted), function.floor));
}

/// cl_khr_fp16 allows no function less than 1 ulp, unless it must round correctly as in double.
double bound_of(const MathFunction& function, const NumberType& type) {
  if (type.bytes == 2) return std::min(function.double_ulps, 1.0);
  return type.bytes == 4 ? function.float_ulps : function.double_ulps;
}

CompileOptions math_options(const NumberType& type) {
  return {.defines = {type.bytes == 2   ? "AS_UNSIGNED=as_ushort"
                      : type.bytes == 4 ? "AS_UNSIGNED=as_uint"
                                        : "AS_UNSIGNED=as_ulong"},
          .extra_flags = {"-w"}};
}

/// Prints the worst error of each function that is not exact.
void check_math(const Context& context, const NumberType& type) {
  const std::vector<Numbers> inputs = math_inputs(type);
  const Evaluator evaluator(context, type, inputs);
  for (const MathFunction& function : math_functions) {
    const Numbers results = evaluator.run(type, {function.expression}, math_options(type)).front();
    long double worst = 0;
    int failures = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Operands a{type.format(), inputs[0][i], inputs[1][i], inputs[2][i], static_cast<int>(inputs[3][i])};
      const long double error = error_in_ulps(function, a, results[i]);
      worst = std::max(worst, error);
      if (error <= bound_of(function, type) || ++failures > 4) continue;
      ADD_FAILURE() << type.name << ' ' << function.expression << " is " << show(results[i]) << ", not "
                    << show(function.reference(a)) << ": " << error << " ulp at x = " << show(a.x)
                    << ", y = " << show(a.y) << ", z = " << show(a.z) << ", n = " << a.n;
    }
    if (worst == 0) continue;
    std::cout << type.name << ' ' << function.expression << ": " << static_cast<float>(worst) << " ulp, " << failures
              << " beyond " << bound_of(function, type) << '\n';
  }
}

TEST_P(OpenclCNumbers, FloatMathIsWithinBounds) { check_math(context, float_type); }
TEST_P(OpenclCNumbers, DoubleMathIsWithinBounds) { check_math(context, double_type); }
TEST_P(OpenclCNumbers, HalfMathIsWithinBounds) { check_math(context, half_type); }

/// `wanted` gives nothing where any result will do.
template <class Reference>
void expect_results(const std::string& what, const std::vector<Numbers>& inputs, const Numbers& results,
                    const Reference& wanted) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::optional<long double> value = wanted(index);
    if (!value || is_identical(results[index], *value)) continue;
    std::string operands;
    for (const Numbers& input : inputs) operands.append(" ").append(show(input[index]));
    ADD_FAILURE() << what << " is " << show(results[index]) << ", not " << show(*value) << ", for" << operands;
    return;
  }
}

TEST_P(OpenclCNumbers, UnoptimizedAndVectorFormsGiveTheSameBits) {
  const std::vector<std::string> calls{"exp(X)",      "log(X)",      "sin(X)",    "pow(X, Y)",
                                       "atan2(X, Y)", "rsqrt(X)",    "X / Y",     "fmod(X, Y)",
                                       "sqrt(X)",     "ldexp(X, n)", "tgamma(X)", "remainder(X, Y)"};
  for (const NumberType& type : {half_type, float_type, double_type}) {
    const std::vector<Numbers> inputs = math_inputs(type);
    const Evaluator evaluator(context, type, inputs);
    std::vector<std::string> in_vectors;
    in_vectors.reserve(calls.size());
    for (const std::string& call : calls) in_vectors.push_back("(" + call + ").z");
    const auto wanted = evaluator.run(type, calls, {.defines = {"X=x", "Y=y"}});
    const auto results =
        evaluator.run(type, in_vectors, {.defines = {"X=(V(3))(z, y, x)", "Y=(V(3))(x, z, y)"}, .optimization = 0});
    for (std::size_t row = 0; row < calls.size(); ++row) {
      expect_results(type.name + ' ' + calls[row], inputs, results[row], [&](std::size_t i) { return wanted[row][i]; });
    }
  }
}

TEST_P(OpenclCNumbers, ApproximateFunctionsAreClose) {
  std::vector<Numbers> inputs(2);
  Sampler sampler;
  for (int count = 0; count < 1000; ++count) {
    for (Numbers& input : inputs) input.push_back(float_type.nearest(0.7L + sampler.uniform(0.6L)));
  }
  const Evaluator evaluator(context, float_type, inputs);
  std::vector<std::string> accurate{"sin(x)", "cos(x)",  "tan(x)",   "exp(x)",  "exp2(x)",  "exp10(x)",
                                    "log(x)", "log2(x)", "log10(x)", "sqrt(x)", "rsqrt(x)", "powr(x, y)"};
  const auto check = [&](const std::string& prefix, const CompileOptions& options) {
    std::vector<std::string> calls;
    calls.reserve(accurate.size());
    for (const std::string& call : accurate) calls.push_back(prefix + call);
    const auto wanted = evaluator.run(float_type, accurate);
    const auto results = evaluator.run(float_type, calls, options);
    for (std::size_t row = 0; row < calls.size(); ++row) {
      for (std::size_t i = 0; i < inputs[0].size(); ++i) {
        ASSERT_NEAR(results[row][i], wanted[row][i], 1e-5 * (1 + std::abs(wanted[row][i])))
            << calls[row] << " at " << show(inputs[0][i]) << ", " << show(inputs[1][i]);
      }
    }
  };
  check("native_", {});
  check("half_", {});
  check("", {.fast_math = true});

  Numbers angles;
  for (int step = -500; step < 500; ++step) angles.push_back(step / 16.0L);
  const auto far = Evaluator(context, float_type, {angles})
                       .run(float_type, {"native_sin(x)", "native_cos(x)", "native_exp(-x * x)"});
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const long double x = angles[i];
    ASSERT_NEAR(std::hypot(far[0][i] - std::sin(x), far[1][i] - std::cos(x), far[2][i] - std::exp(-x * x)), 0, 2e-5)
        << x;
  }
}

TEST_P(OpenclCNumbers, DivisionAndRootRoundCorrectlyOnRequest) {
  const std::vector<Numbers> inputs = math_inputs(float_type);
  const auto results =
      Evaluator(context, float_type, inputs)
          .run(float_type, {"x / y", "sqrt(x)"}, {.extra_flags = {"-cl-fp32-correctly-rounded-divide-sqrt"}});
  expect_results("x / y", inputs, results[0],
                 [&](std::size_t i) { return float_type.nearest(inputs[0][i] / inputs[1][i]); });
  expect_results("sqrt", inputs, results[1],
                 [&](std::size_t i) { return float_type.nearest(std::sqrt(inputs[0][i])); });
}

struct Rounding {
  std::string suffix;
  long double (*to_integer)(long double);
};
const std::array<Rounding, 5> roundings{
    {{"", nullptr}, {"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}}};

std::optional<long double> converted(long double x, const NumberType& from, const NumberType& to,
                                     const Rounding& rounding, bool saturates) {
  if (to.is_real()) return to.format().round(x, rounding.suffix.empty() ? rintl : rounding.to_integer);
  const long double whole = (rounding.suffix.empty() ? std::trunc(x) : rounding.to_integer(x)) + 0;
  if (saturates) return std::isnan(x) ? 0 : std::clamp(whole, to.lowest(), to.largest());
  if (from.is_real() && !(whole >= to.lowest() && whole <= to.largest())) return std::nullopt;
  return to.nearest(whole);
}

std::vector<Numbers> boundary_inputs(const NumberType& type, std::size_t rows) {
  std::vector<Numbers> inputs(rows, type.is_real() ? special_values(type) : Numbers{0, type.lowest(), type.largest()});
  Sampler sampler;
  for (std::size_t count = 0; count < scaled(2000); ++count) {
    for (Numbers& input : inputs) input.push_back(sampler.boundary(type));
  }
  return inputs;
}

TEST_P(OpenclCNumbers, ConversionsRoundAndSaturate) {
  std::vector<NumberType> types = integer_types;
  types.insert(types.end(), {half_type, float_type, double_type});
  for (const NumberType& from : types) {
    const std::vector<Numbers> inputs = boundary_inputs(from, 1);
    const Evaluator evaluator(context, from, inputs);
    for (const NumberType& to : types) {
      std::vector<std::string> calls;
      for (std::size_t form = 0; form < (to.is_real() ? 5 : 10); ++form) {
        const std::string suffix = (form < 5 ? "" : "_sat") + roundings[form % 5].suffix;
        calls.push_back("convert_" + to.name + suffix + "(x)");
        calls.push_back("convert_" + to.name + "3" + suffix + "((V(3))(0, 0, x)).z");
      }
      const std::vector<Numbers> results = evaluator.run(to, calls);
      for (std::size_t row = 0; row < calls.size(); ++row) {
        expect_results(calls[row] + " from " + from.name, inputs, results[row], [&](std::size_t i) {
          return converted(inputs[0][i], from, to, roundings[row / 2 % 5], row >= 10);
        });
      }
    }
  }
}

TEST_P(OpenclCNumbers, StoresAsHalfRound) {
  for (const NumberType& type : {float_type, double_type}) {
    const std::vector<Numbers> inputs = boundary_inputs(type, 1);
    std::vector<std::string> calls;
    for (const Rounding& rounding : roundings) {
      const std::string memory = "({ short8 bits; half* p = (half*)&bits; ";
      calls.push_back(memory + "vstore_half" + rounding.suffix + "(x, 5, p); vload_half(5, p); })");
      calls.push_back(memory + "vstore_half3" + rounding.suffix + "((V(3))(1, x, 2), 1, p); vload_half4(1, p).x; })");
      calls.push_back(memory + "vstorea_half3" + rounding.suffix + "((V(3))(x, 1, 2), 1, p); vloada_half2(2, p).x; })");
    }
    const std::vector<Numbers> results = Evaluator(context, type, inputs).run(float_type, calls);
    for (std::size_t row = 0; row < calls.size(); ++row) {
      expect_results(calls[row] + " from " + type.name, inputs, results[row], [&](std::size_t i) {
        return converted(inputs[0][i], type, half_type, roundings[row / 3], false);
      });
    }
  }
}

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// In the order of `integer_calls`, before they wrap around.
std::vector<Wide> integer_results(const NumberType& type, Wide x, Wide y, Wide z) {
  const auto bits = static_cast<int>(8 * type.bytes);
  const auto saturate = [&](Wide value) {
    return std::clamp(value, static_cast<Wide>(type.lowest()), static_cast<Wide>(type.largest()));
  };
  const UnsignedWide product = static_cast<UnsignedWide>(x) * y;
  const auto high = static_cast<Wide>(product >> bits);
  const bool is_huge = !type.is_signed() && product >> 64 != 0;
  const std::uint64_t pattern = type.encode(static_cast<long double>(x));
  const auto turn = static_cast<int>(y & (bits - 1));
  return {x < 0 ? -x : x,
          x > y ? x - y : y - x,
          saturate(x + y),
          saturate(x - y),
          (x + y) >> 1,
          (x + y + 1) >> 1,
          high,
          high + z,
          saturate(is_huge ? Wide{1} << 64 : static_cast<Wide>(product) + z),
          std::countl_zero(pattern) - (64 - bits),
          std::popcount(pattern),
          (Wide{pattern} << turn) | (Wide{pattern} >> (bits - turn)),
          (x < 0 ? -x : x) >> (bits - 1)};
}

TEST_P(OpenclCNumbers, IntegerFunctionsAreExact) {
  const std::vector<std::string> integer_calls{"abs(x)",
                                               "abs_diff(x, y)",
                                               "add_sat(x, y)",
                                               "sub_sat(x, y)",
                                               "hadd(x, y)",
                                               "rhadd(x, y)",
                                               "mul_hi(x, y)",
                                               "mad_hi(x, y, z)",
                                               "mad_sat(x, y, z)",
                                               "clz(x)",
                                               "popcount(x)",
                                               "rotate(x, y)",
                                               "abs(x) >> (8 * sizeof x - 1)"};
  for (const NumberType& type : integer_types) {
    const std::vector<Numbers> inputs = boundary_inputs(type, 3);
    const std::vector<Numbers> results = Evaluator(context, type, inputs).run(type, integer_calls);
    for (std::size_t row = 0; row < results.size(); ++row) {
      expect_results(type.name + ' ' + integer_calls[row], inputs, results[row], [&](std::size_t i) {
        const auto input = [&](std::size_t operand) { return static_cast<Wide>(inputs[operand][i]); };
        return type.decode(integer_results(type, input(0), input(1), input(2))[row]);
      });
    }
  }
}

}  // namespace
}  // namespace tenon::test
