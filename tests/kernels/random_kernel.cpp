#include "random_kernel.hpp"

#include <array>
#include <functional>
#include <random>
#include <vector>

namespace tenon::test {
namespace {

using Text = std::string;

/// What a statement may do without making the kernel's result undefined.
struct Scope {
  int depth = 0;
  bool all_arrive = true;  ///< The whole group gets here together, so it may hold a barrier.
  bool may_break = false;
  bool may_return = false;
};

/// Text is a template in which each "$x" stands for a random piece of kind x. They are drawn from left to right, so a
/// seed gives one kernel with any compiler.
class Generator {
 public:
  explicit Generator(std::uint32_t seed)
      : random_(seed),
        crowded_(seed % 7 == 1),
        wide_(seed % 7 == 2),
        grouped_((below(4) != 0 && !wide_) || crowded_),
        has_barriers_((grouped_ && below(3) != 0) || crowded_) {}

  RandomKernel generate() {
    RandomKernel kernel;
    const std::size_t items = choose_grid(kernel.launch);
    kernel.output_size = items * 20;
    kernel.first = below(9);
    kernel.second = below(70) + 1;

    Text body = crowded_ ? barrier_statement() : "";
    body += block({.may_return = !has_barriers_}, 5);
    body += block({.all_arrive = false, .may_return = true}, 2);
    kernel.source =
        R"(#pragma OPENCL FP_CONTRACT OFF
#define POSITION(axis) (uint)(get_global_id(axis) - get_global_offset(axis))
uint at(__global const uint* in, uint i) { if (i < 1000) return in[i]; return i; }
__kernel void random(__global uint* out, __global uint* totals, __global const uint* in, uint first, uint second) {
uint x = get_global_id(0), y = get_global_id(1), total = get_global_size(0) * get_global_size(1) * get_global_size(2);
uint me = )" +
        Text(below(3) == 0 ? "(POSITION(2) * get_global_size(0) + POSITION(0)) * get_global_size(1) + POSITION(1)"
                           : "(POSITION(2) * get_global_size(1) + POSITION(1)) * get_global_size(0) + POSITION(0)") +
        R"(;
uint a = at(in, me), b = x, c = second, d = y, u = first, p[8] = {1, 2, 3};
uchar small = x; short medium = a; ulong large = a * 0x100000001UL; float real = x; uint4 v = (uint4)(a, x, y, 7);
)";
    if (grouped_) {
      // PoCL 5 aborts on a local variable that is never used.
      kernel.source += R"(__local uint shared[256], count;
if (first > 100) shared[0] = count = 0;
uint lx = get_local_id(0), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
uint mine = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + lx;
)";
    }
    kernel.source += body + R"(out[me] += a ^ b * 3 ^ c * 5 ^ d * 7 ^ u * 11 ^ p[a % 8];
out[total + me] += small + medium + (uint)(large >> 20) + as_uint(real) + v.x + v.y * v.z + v.w;
}
)";
    return kernel;
  }

 private:
  std::uint32_t below(std::size_t end) { return random_() % end; }
  Text one_of(const std::vector<const char*>& options) {
    const Text option = options[below(options.size())];
    return crowded_ && option.contains("atomic") ? one_of(options) : option;
  }

  std::size_t choose_grid(LaunchOptions& launch) {
    static constexpr std::array<std::array<unsigned, 3>, 16> locals{{{16, 1, 1},
                                                                     {32, 1, 1},
                                                                     {64, 1, 1},
                                                                     {256, 1, 1},
                                                                     {7, 1, 1},
                                                                     {100, 1, 1},
                                                                     {1, 1, 1},
                                                                     {16, 16, 1},
                                                                     {8, 8, 1},
                                                                     {32, 4, 1},
                                                                     {5, 3, 1},
                                                                     {1, 32, 1},
                                                                     {64, 2, 1},
                                                                     {4, 4, 4},
                                                                     {2, 9, 2},
                                                                     {20, 6, 2}}};
    const auto local = locals[below(locals.size())];
    launch.global.dimensions = local[2] > 1 ? 3 : (local[1] > 1 ? 2 : 1);
    const bool has_offset = below(4) == 0 && !crowded_ && !wide_;
    std::size_t items = 1;
    for (unsigned axis = 0; axis < launch.global.dimensions; ++axis) {
      launch.local.sizes[axis] = local[axis];
      launch.global.sizes[axis] = std::uint64_t{local[axis]} * (below(3) + 1);
      constexpr std::array crowded_rows{259UL, 91UL, 37UL};
      if (crowded_)
        launch.global.sizes[axis] = local[axis] * (axis > 0 ? 3 : crowded_rows[launch.global.dimensions - 1]);
      if (!grouped_ && below(2) == 0) launch.global.sizes[axis] += below(20);
      if (wide_ && axis < 2) launch.global.sizes[axis] = (axis == 0 ? 520 : 64) + below(9);
      if (has_offset) launch.offset.sizes[axis] = below(40);
      items *= launch.global.sizes[axis];
    }
    launch.local.dimensions = grouped_ ? launch.global.dimensions : 0;
    launch.offset.dimensions = has_offset ? launch.global.dimensions : 0;
    return items;
  }

  Text fill(const Text& pattern, int depth) {
    Text text;
    for (std::size_t at = 0; at < pattern.size(); ++at)
      text += pattern[at] == '$' ? piece(pattern[++at], depth) : Text(1, pattern[at]);
    return text;
  }

  Text piece(char kind, int depth) {
    switch (kind) {
      case 'k':
        return one_of({"1u", "2u", "3u", "4u", "5u", "16u", "17u", "31u", "64u", "255u", "900u"});
      case 's':
        return one_of({"1", "2", "4", "5", "7"});
      case 'v':
        return one_of({"a", "b", "c", "d"});
      case 'u':
        return fill(one_of({"first", "second", "u", "$k", "(u + $k)",
                            grouped_ ? "(uint)get_group_id(0)"
                            : wide_  ? "(uint)(get_global_size(0) - $s)"
                                     : "total"}),
                    depth);
      case 'i':
        return fill(index(depth), depth - 1);
      case 'c':
        return fill(one_of({"$i < $u", "$i >= $u", "$e & 1", "$e < $e", "$i != $u", "(int)$i > (int)$u", "$e % 5 != 0",
                            "y > $u", "$u > $u", "($i < $u || $e & 2)", "($i > $u && $e & 2)"}),
                    depth - 1);
      default:
        return fill(expression(depth), depth - 1);
    }
  }

  /// Arithmetic of the kind that addresses are made of.
  Text index(int depth) {
    if (depth <= 0) return one_of({"x", "x", "me", "y", "b", grouped_ ? "lx" : "x", grouped_ ? "mine" : "me"});
    return one_of({"$i",
                   "($i + $u)",
                   "($i - $u)",
                   "($u - $i)",
                   "($i * 2)",
                   "($i * 3 + 1)",
                   "($i << 2)",
                   "($i + y * $u)",
                   "($i + $i)",
                   "min($i, $u)",
                   "max($i, $u)",
                   "(uint)clamp((int)($i - $k), 0, 40)",
                   "($i % second)",
                   "($i / second)",
                   "($i & 63)",
                   "($i & $u)",
                   "($i & ~31u)",
                   "($i >> 5)",
                   "($i >> 1)",
                   "($i ^ $k)",
                   "($i | $k)",
                   "($i & $k)",
                   "(2 * $i - ($i & 3))",
                   "(uint)(uchar)($i + 200)",
                   "(uint)(char)($i + 100)",
                   "($i == $u ? $u : $i)",
                   "($i < $u ? $i : $u)",
                   "(uint)((int)($i - $k) / (int)second)",
                   "(uint)((int)($i - $k) % (int)second)",
                   "(uint)(((ulong)($i - $k) + $k) >> 1)",
                   "(uint)((long)(int)($i + 0x7ffffff0u) >> 1)"});
  }

  Text expression(int depth) {
    if (depth <= 0) return one_of({"$v", "$v", "$u", "$i", "(uint)small", "(uint)medium", "v.y"});
    return one_of({"($e + $e)",
                   "($e - $e)",
                   "($e * $e)",
                   "($e ^ $e)",
                   "($e >> $s)",
                   "($e / ($e | 1))",
                   "($e % ($e % 9 + 1))",
                   "($c ? $e : $e)",
                   "at(in, $i)",
                   "at(in, $i)",
                   "at(in, $u)",
                   "in[$i % 1000]",
                   "in[min($i, 999u)]",
                   "in[$e & 511]",
                   "in[small]",
                   "p[$e % 8]",
                   "p[$u % 8]",
                   "(uint)((__global const uchar*)in)[min($i, 3999u)]",
                   "(uint)((__global const short*)in)[$i & 1023]",
                   "(uint)(((__global const ulong*)in)[min($i, 499u)] >> 9)",
                   "mul_hi($e, $e)",
                   "popcount($e)",
                   "rotate($e, $e)",
                   "(uint)(large >> 17)",
                   "(uint)(real > 3.0f)",
                   "as_uint(as_uchar4($e).wzyx)",
                   "(uint)((__global const uchar4*)in)[$i & 511].z",
                   "in[($i & 255) * 2 + ($i & 1)]"});
  }

  Text simple_statement() {
    return fill(
        one_of({"$v = $e;",
                "$v += $e;",
                "$v ^= $e;",
                "b = $i;",
                "b += $u;",
                "small += $e;",
                "medium = $e;",
                "large = large * $e + $e;",
                "large /= $e | 1;",
                "real = fmin(real * 0.5f + (float)($e & 255), 1e6f);",
                "p[$e % 8] = $e;",
                "p[$u % 8] += $e;",
                "{ uint w = $e; int j = $u % 8; for (; j > 0 && p[j - 1] > w; --j) p[j] = p[j - 1]; p[j] = w; }",
                "if ($c) out[me] = $e; else if ($c) out[me] = $e;",
                "v = v.yzwx + (uint4)($e, $e, 1, 2);",
                "v += vload4($i % 250, in);",
                "v.xyz ^= vload3(min($i, 300u), in);",
                "v.zw += vload2($i & 255, in).yx;",
                "out[me] += $e;",
                "out[2 * total + (total - 1 - me)] ^= $e;",
                "vstore4(v + $e, me, out + 3 * total);",
                "out[7 * total + me * 2 + 1] = $e;",
                "((__global uchar*)(out + 9 * total))[me * 3] = $e;",
                "out[10 * total + me * 2 + ($e & 1)] += $e;",
                "atomic_add(totals + $e % 8, $e);",
                "atomic_add(totals + 17, atomic_inc(totals + 16) * 77);",
                "{ uint i = $e % 990; $v += in[i] + in[i + 1] * 3 + in[i + 3] * 5 + in[i + 6]; }",
                "{ uint i = $i & 255; $v += in[i * 3] + in[i * 3 + 1] * 3; }",
                "for (uint r = 0; r < first + second; ++r) a = a * 3 + in[me % 20 * 40 + r];",
                "for (uint r = 0; r < 21; ++r) a = a * 3 + ((__global const uchar*)in)[x * 3 % 3900 + r];",
                "{ __global uint* o = out + 12 * total + me * 6; o[0] = a; o[2] += b; o[1] = c; o[5] ^= o[0]; }",
                "{ __global short* s = (__global short*)(out + 18 * total) + me * 4; s[1] += a; s[2] = s[3] = b; }",
                "atomic_max(totals + 8 + $u % 8, $e);"}),
        2);
  }

  Text barrier_statement() {
    return fill(
        one_of(
            {"shared[mine] = $e; barrier(CLK_LOCAL_MEM_FENCE); $v += shared[$i % size]; barrier(CLK_LOCAL_MEM_FENCE);",
             "shared[size - 1 - mine] = $e; barrier(CLK_LOCAL_MEM_FENCE); if (mine + 3 < size) $v ^= shared[mine + 3]; "
             "barrier(CLK_LOCAL_MEM_FENCE);",
             "if (mine == 0) count = 0; barrier(CLK_LOCAL_MEM_FENCE); if ($c) atomic_add(&count, $e); "
             "barrier(CLK_LOCAL_MEM_FENCE); u += count & 7; barrier(CLK_LOCAL_MEM_FENCE);",
             "shared[mine] = $e; for (uint s = 1; s < 8; s *= 2) { barrier(CLK_LOCAL_MEM_FENCE); uint i = 2 * mine - "
             "(mine & (s - 1)); "
             "if (i + s < size && $c) { uint low = shared[i]; shared[i] = shared[i + s] + 1; shared[i + s] = low; } } "
             "barrier(CLK_LOCAL_MEM_FENCE); $v += shared[mine]; barrier(CLK_LOCAL_MEM_FENCE);",
             "barrier(CLK_LOCAL_MEM_FENCE);"}),
        2);
  }

  Text loop(Scope inner, bool is_uniform) {
    const Text counter = "n" + std::to_string(names_++);
    Text head = "for (uint " + counter + " = ";
    if (is_uniform) {
      head += "0; " + counter + fill(one_of({" < first % 5", " < 3", " < second % 4"}), 0) + "; ++" + counter;
    } else if (below(2) == 0) {
      head += fill("$e % 6; ", 1) + counter + " > 0; --" + counter;
    } else {
      head += fill("$i % 100; ", 1) + counter + " < 90; " + counter + " += 32";
    }
    const Text use = fill(one_of({") {\nb = x + ", ") {\n$v += "}), 0) + counter + ";\n";
    inner.all_arrive &= is_uniform && below(3) != 0;
    inner.may_break = !inner.all_arrive;
    return head + use + block(inner, 3) + "}";
  }

  /// Two ways into one loop.
  Text tangle(Scope inner) {
    const Text name = "n" + std::to_string(names_++);
    Text text = "{ uint " + name + " = 0; if (" + piece('c', 1) + ") goto second_" + name + ";\nfirst_" + name + ":;\n";
    text += block(inner, 1) + "second_" + name + ":;\n";
    text += block(inner, 1) + "if (++" + name + " < 3 && (";
    return text + piece('c', 1) + ")) goto first_" + name + "; }";
  }

  Text branches(const Text& head, const Scope& inner) {
    const Text text = head + " {\n" + block(inner, 2) + "}";
    return below(2) == 0 ? text : text + " else {\n" + block(inner, 2) + "}";
  }

  Text statement(const Scope& scope) {
    Scope inner = scope;
    ++inner.depth;
    Scope parted = inner;
    parted.all_arrive = false;
    switch (below(scope.depth < 3 ? 20 : 10)) {
      case 0:
      case 1:
        return scope.all_arrive && has_barriers_ ? barrier_statement() : simple_statement();
      case 2:
        if (scope.may_break) return fill(one_of({"if ($c) break;", "if ($c) continue;"}), 2);
        return scope.all_arrive && !scope.may_return ? fill("u = u % 5 + $u % 7;", 0) : simple_statement();
      case 3:
        return scope.may_return ? fill("if (($c) && $e % 4 == 0) { out[me] += $e; return; }", 2) : simple_statement();
      case 10:
      case 11:
      case 12:
        return branches(fill("if ($c)", 2), parted);
      case 13:
        return branches(fill("if ($u > $u)", 0), inner);
      case 14:
      case 15:
        return loop(inner, true);
      case 16:
      case 17:
        return loop(inner, false);
      case 18: {
        Text text = fill("switch ($e % 4) {\ncase 0:;\n", 1);
        for (const char* next : {"case 1:;\n", "break;\ndefault:;\n", "}"}) text += block(parted, 1) + next;
        return text;
      }
      case 19:
        return below(2) == 0 ? tangle(parted) : simple_statement();
      default:
        return simple_statement();
    }
  }

  Text block(const Scope& scope, std::size_t most) {
    Text text;
    for (std::size_t left = below(most) + (scope.depth == 0 ? most / 2 : 1); left > 0; --left)
      text += statement(scope) + "\n";
    return text;
  }

  std::mt19937 random_;
  bool crowded_;  ///< With so many groups, and so plain, that they can run in bundles.
  bool wide_;     ///< With a grid so large that its border is a small part.
  bool grouped_;
  bool has_barriers_;
  int names_ = 0;
};

}  // namespace

std::vector<std::uint32_t> RandomKernel::input() {
  std::vector<std::uint32_t> values(1000);
  std::mt19937 numbers(1);
  for (std::uint32_t& value : values) {
    value = numbers();
    value >>= numbers() % 32;
  }
  return values;
}

std::size_t RandomKernel::digest(std::span<const std::uint32_t> output, std::span<const std::uint32_t> totals) {
  const auto hash = [](std::span<const std::uint32_t> words) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  };
  return hash(output) + (3 * hash(totals));
}

RandomKernel random_kernel(std::uint32_t seed) { return Generator(seed).generate(); }

}  // namespace tenon::test
