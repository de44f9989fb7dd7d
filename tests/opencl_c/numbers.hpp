// OpenCL C's scalar types, with seeded samples of each and the means to run an expression over them.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "real_format.hpp"
#include "support/support.hpp"

namespace tenon::test {

/// A long double holds any value of any of the types.
using Numbers = std::vector<long double>;

struct NumberType {
  std::string name;
  std::size_t bytes;

  [[nodiscard]] bool is_real() const { return name == format().name; }
  [[nodiscard]] bool is_signed() const { return !name.starts_with('u'); }
  [[nodiscard]] RealFormat format() const { return RealFormat::of_size(bytes); }
  /// Of an integer type.
  [[nodiscard]] long double span() const { return std::ldexp(1.0L, static_cast<int>(8 * bytes)); }
  [[nodiscard]] long double lowest() const { return is_signed() ? -span() / 2 : 0; }
  [[nodiscard]] long double largest() const { return lowest() + span() - 1; }

  /// An integer wraps around, and a real rounds.
  [[nodiscard]] std::uint64_t encode(long double value) const {
    if (is_real()) return format().encode(value);
    const long double rest = std::isfinite(value) ? std::trunc(std::fmod(value, span())) : 0;
    return static_cast<std::uint64_t>(rest < 0 ? rest + span() : rest);
  }
  [[nodiscard]] long double decode(std::uint64_t bits) const {
    if (is_real()) return format().decode(bits);
    const long double value = bits & (~std::uint64_t{0} >> (64 - (8 * bytes)));
    return value > largest() ? value - span() : value;
  }
  [[nodiscard]] long double nearest(long double value) const { return decode(encode(value)); }
};

inline const NumberType half_type{"half", 2};
inline const NumberType float_type{"float", 4};
inline const NumberType double_type{"double", 8};
inline const NumberType int_type{"int", 4};
inline const std::vector<NumberType> integer_types{{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2},
                                                   int_type,    {"uint", 4},  {"long", 8},  {"ulong", 8}};

/// TENON_TEST_SCALE multiplies the number of random samples.
inline std::size_t scaled(std::size_t count) {
  const char* scale = std::getenv("TENON_TEST_SCALE");
  return scale == nullptr ? count : count * std::stoul(scale);
}

inline AnyBuffer upload(const Context& context, const NumberType& type, const Numbers& values) {
  std::vector<std::byte> memory(values.size() * type.bytes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::uint64_t bits = type.encode(values[index]);
    std::memcpy(&memory[index * type.bytes], &bits, type.bytes);
  }
  return context.upload(memory);
}

/// Evaluates expressions once for each element of the inputs, which they see as x, y, z of type T and as the int n.
/// They may also use the variables `T other` and `int whole`, and the vector types `V(width)`.
class Evaluator {
 public:
  Evaluator(Context context, NumberType type, const std::vector<Numbers>& inputs)
      : context_(std::move(context)), type_(std::move(type)), count_(inputs.front().size()) {
    for (std::size_t index = 0; index < 4; ++index) {
      inputs_.push_back(upload(context_, index < 3 ? type_ : int_type, inputs[std::min(index, inputs.size() - 1)]));
    }
  }

  /// One row of results for each expression.
  [[nodiscard]] std::vector<Numbers> run(const NumberType& result, const std::vector<std::string>& expressions,
                                         const CompileOptions& options = {}) const {
    std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define V(n) " + type_.name + "##n\n" +
                         "typedef " + type_.name + " T; typedef " + result.name + R"( R;
      kernel void evaluate(global R* out, global T* xs, global T* ys, global T* zs, global int* ns) {
        size_t i = get_global_id(0);
        T x = xs[i], y = ys[i], z = zs[i], other;
        int n = ns[i], whole;
    )";
    for (const std::string& expression : expressions) {
      source.append("out[i] = ").append(expression).append("; out += get_global_size(0);\n");
    }
    const auto out = context_.allocate<std::byte>(expressions.size() * count_ * result.bytes);
    const Queue queue = context_.default_queue();
    queue.launch(context_.compile(source + "}", options), {.global = count_}, out, inputs_[0], inputs_[1], inputs_[2],
                 inputs_[3]);

    const std::vector<std::byte> memory = queue.read(out);
    std::vector<Numbers> rows(expressions.size());
    for (std::size_t index = 0; index < memory.size() / result.bytes; ++index) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &memory[index * result.bytes], result.bytes);
      rows[index / count_].push_back(result.decode(bits));
    }
    return rows;
  }

 private:
  Context context_;
  NumberType type_;
  std::size_t count_;
  std::vector<AnyBuffer> inputs_;
};

/// Tells zeros apart by their sign, and takes all NaNs as one.
inline bool is_identical(long double left, long double right) {
  return std::isnan(left) ? std::isnan(right) : left == right && std::signbit(left) == std::signbit(right);
}

/// In decimal and exactly.
inline std::string show(long double value) {
  std::string text(80, '\0');
  text.resize(std::snprintf(text.data(), text.size(), "%.20Lg (%a)", value, static_cast<double>(value)));
  return text;
}

}  // namespace tenon::test
