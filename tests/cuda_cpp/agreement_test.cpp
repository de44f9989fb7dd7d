// The cpu backend's own math functions and intrinsics, against NVIDIA's on a GPU.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <random>
#include <sstream>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Family {
  std::string names;
  /// `$` stands for each name, and `@` for each rounding mode. kernels/agreement.cuh declares the operands.
  std::string call;
  /// A share of the larger of the result and `floor`. Without one, the bits must be equal.
  double tolerance = 0;
  double floor = 0;
};

const std::string rounding_functions =
    "ceil fabs floor ilogb llrint llround logb lrint lround nearbyint rint round sqrt trunc";
const std::string unary_functions =
    "acos acosh asin asinh atan atanh cbrt cos cosh cospi cyl_bessel_i0 erf erfc erfcinv erfcx erfinv exp exp10 exp2 "
    "expm1 "
    "log log10 log1p log2 normcdf normcdfinv rcbrt rsqrt sin sinh sinpi tan tanh tgamma";
const std::string narrow_functions = "hcos hexp hexp10 hexp2 hlog hlog10 hlog2 hrcp hrsqrt hsin hsqrt";
const std::string narrow_operations =
    "add add_sat sub sub_sat mul mul_sat max max_nan min min_nan eq equ ne neu lt ltu le leu gt gtu ge geu";

const std::vector<Family> families{
    {rounding_functions, "$f(x)"},
    {rounding_functions, "$(a)"},
    {"fdim fmod nextafter remainder", "$f(x, y)"},
    {"fdim fmod nextafter remainder", "$(a, b)"},
    {"fmax fmin", "$f(x, y) + 0"},
    {"ldexp scalbn scalbln", "$f(x, i % 400)"},
    {unary_functions, "$f(x)", 4e-6, FLT_MIN},
    {unary_functions, "$(a)", 1e-14, DBL_MIN},
    {"atan2 hypot pow rhypot", "$f(x, y)", 4e-6, FLT_MIN},
    {"atan2 hypot pow rhypot", "$(a, b)", 1e-14, DBL_MIN},
    {"norm3d rnorm3d", "$(a, b, c)", 1e-14, DBL_MIN},
    {"j0 j1 lgamma y0 y1", "$(a)", 1e-11, 1},
    {"jn yn", "$(i % 4, 0.25 + j % 64U)", 1e-11, 1},
    {"add sub mul div", "__f$@(x, y)"},
    {"add sub mul div", "__d$@(a, b)"},
    {"frcp fsqrt float2int float2uint float2ll float2ull float2half float2bfloat16", "__$@(x)"},
    {"drcp dsqrt double2int double2uint double2ll double2ull double2float", "__$@(a)"},
    {"fmaf", "__$@(x, y, z)"},
    {"fma", "__$@(a, b, c)"},
    {"int2float uint2float int2half uint2half short2half int2bfloat16 uint2bfloat16", "__$@(i)"},
    {"ll2float ull2float ll2double ull2double ll2half ull2half ll2bfloat16", "__$@(wide)"},
    {"frsqrt_rn saturatef", "__$(x) + 0"},
    {"double2half double2bfloat16", "__$(a)"},
    {"brev clz ffs popc vabs2 vabs4 vabsss2 vabsss4 vneg2 vneg4 vnegss2 vnegss4", "__$(i)"},
    {"hadd rhadd uhadd urhadd mul24 umul24 mulhi umulhi", "__$(i, j)"},
    {"absdiffs absdiffu add addss addus avgs avgu cmpeq cmpges cmpltu haddu maxs minu sads sadu setgts setleu setne "
     "sub subss subus",
     "__v$2(i, j) + 0x100000000 * (unsigned long)__v$4(i, j)"},
    {"byte_perm dp2a_hi dp2a_lo dp4a funnelshift_l funnelshift_lc funnelshift_r funnelshift_rc sad usad viaddmax_s16x2 "
     "viaddmin_s16x2_relu viaddmin_u32 vimax3_s16x2_relu vimin3_u16x2",
     "__$(i, j, k)"},
    {"fns", "__$(i, j & 31, k % 8)"},
    {"int uint short ushort ll ull", "__half2$@(h[0])"},
    {"int uint short ushort ll ull", "__bfloat162$@(n[0])"},
    {narrow_operations, "__h$(h[0], h[1])"},
    {narrow_operations, "__h$(n[0], n[1])"},
    {"fma fma_relu fma_sat", "__h$(h[0], h[1], h[2])"},
    {"fma fma_relu fma_sat", "__h$(n[0], n[1], n[2])"},
    {"__habs __hisinf __hisnan __hneg hceil hfloor hrint htrunc", "$(h[0])"},
    {"__habs __hisinf __hisnan __hneg hceil hfloor hrint htrunc", "$(n[0])"},
    {narrow_functions, "$(h[0])", 0x1p-9, 0x1p-14},
    {narrow_functions, "$(n[0])", 0x1p-6, FLT_MIN}};

std::string replace_all(std::string text, char mark, const std::string& with) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark)) text.replace(at, 1, with);
  return text;
}

std::vector<std::string> calls_of(const Family& family) {
  std::vector<std::string> calls;
  std::istringstream names(family.names);
  for (std::string name; names >> name;) {
    for (const char* mode : {"_rn", "_rz", "_ru", "_rd"}) {
      calls.push_back(replace_all(replace_all(family.call, '$', name), '@', mode));
      if (!family.call.contains('@')) break;
    }
  }
  return calls;
}

struct Operand {
  double real;
  std::uint64_t bits;
};

/// In threes: every pair of special values, then random ones of all sizes.
std::vector<Operand> make_operands() {
  std::vector<Operand> specials{{NAN, 0x7fffffff}};
  for (const Operand size : std::vector<Operand>{{0, 0},
                                                 {0.5, 1},
                                                 {1, 31},
                                                 {1.5, 32},
                                                 {2, 0x80},
                                                 {65504, 0x8000},
                                                 {0x1p31, 0x80000000},
                                                 {0x1p63, 1ULL << 63},
                                                 {0x1p-24, 0x7f7f7f7f},
                                                 {FLT_TRUE_MIN, 0x80808080},
                                                 {FLT_MAX, 0x1000001},
                                                 {DBL_TRUE_MIN, 65519},
                                                 {DBL_MAX, (1ULL << 53) + 1},
                                                 {HUGE_VAL, 0x7fff7fff}}) {
    specials.insert(specials.end(), {size, {-size.real, -size.bits}});
  }
  std::mt19937_64 random(7);
  std::vector<Operand> operands;
  for (const Operand& first : specials) {
    for (const Operand& second : specials)
      operands.insert(operands.end(), {first, second, specials[random() % specials.size()]});
  }
  while (operands.size() < std::size_t{3} * 4096) {
    const int reach = std::array{1, 6, 20, 140, 1070}[operands.size() / 3 % 5];
    const int exponent = std::uniform_int_distribution(-reach, reach)(random);
    const double real = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), exponent);
    const std::uint64_t bits = random();
    operands.push_back({real, bits >> (bits % 64)});
  }
  return operands;
}

/// A row for each call.
std::vector<std::uint64_t> evaluate(const Context& context, const std::vector<std::string>& calls,
                                    const std::vector<Operand>& operands) {
  std::string source = "#define RESULTS";
  for (const std::string& call : calls) source.append(" put(results, ").append(call).append(");");
  source.append("\n").append(read_file(data_path("cuda_cpp/agreement.cuh")));
  const std::size_t count = operands.size() / 3;
  const auto results = context.allocate<std::uint64_t>(calls.size() * count);
  const Queue queue = context.default_queue();
  queue.launch(context.compile(Source(source, "agreement.cu")), {.global = count, .local = 64}, results,
               context.upload(operands));
  return queue.read(results);
}

bool agrees(const Family& family, std::uint64_t on_cpu, std::uint64_t on_gpu) {
  // A GPU's last bit may take it past the largest number.
  const auto real = [](std::uint64_t bits) { return std::clamp(std::bit_cast<double>(bits), -DBL_MAX, DBL_MAX); };
  return on_cpu == on_gpu ||
         std::abs(real(on_cpu) - real(on_gpu)) < family.tolerance * std::max(std::abs(real(on_gpu)), family.floor);
}

TENON_BACKEND_SUITE_ON(CudaAgreement, "cuda");

TEST_P(CudaAgreement, TheCpuGivesTheGpusResults) {
  const std::vector<Operand> operands = make_operands();
  const std::size_t count = operands.size() / 3;
  for (const Family& family : families) {
    const std::vector<std::string> calls = calls_of(family);
    const auto on_cpu = evaluate(engine.context("cpu"), calls, operands);
    const auto on_gpu = evaluate(context, calls, operands);
    std::vector<int> failures(calls.size());
    for (std::size_t at = 0; at < on_cpu.size(); ++at) {
      if (agrees(family, on_cpu[at], on_gpu[at]) || ++failures[at / count] > 4) continue;
      std::ostringstream text;
      text << std::hex << std::hexfloat << calls[at / count] << " is " << std::bit_cast<double>(on_cpu[at]) << " ("
           << on_cpu[at] << "), not " << std::bit_cast<double>(on_gpu[at]) << " (" << on_gpu[at] << "), for";
      for (const Operand& operand : std::span(operands).subspan(at % count * 3, 3))
        text << ' ' << operand.real << " (" << operand.bits << ')';
      ADD_FAILURE() << text.str();
    }
  }
}

}  // namespace
}  // namespace tenon::test
