#include "numbers.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "memory/short_float.hpp"
#include "support.hpp"

namespace tenon::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<ScalarTraits, 13> types{{{Scalar::boolean, "bool", 'b', 1},
                                              {Scalar::i8, "char", 'i', 1},
                                              {Scalar::u8, "uchar", 'u', 1},
                                              {Scalar::i16, "short", 'i', 2},
                                              {Scalar::u16, "ushort", 'u', 2},
                                              {Scalar::i32, "int", 'i', 4},
                                              {Scalar::u32, "uint", 'u', 4},
                                              {Scalar::i64, "long", 'i', 8},
                                              {Scalar::u64, "ulong", 'u', 8},
                                              {Scalar::f16, "half", 'f', 2, 11},
                                              {Scalar::bf16, "bfloat16", 'f', 2, 8},
                                              {Scalar::f32, "float", 'f', 4, 24},
                                              {Scalar::f64, "double", 'f', 8, 53}}};

constexpr std::size_t largest_size = std::numeric_limits<std::ptrdiff_t>::max();

/// A constant size lets the compiler make each copy one instruction.
void copy_number(void* to, const void* from, std::size_t size) {
  if (size == 1) std::memcpy(to, from, 1);
  if (size == 2) std::memcpy(to, from, 2);
  if (size == 4) std::memcpy(to, from, 4);
  if (size == 8) std::memcpy(to, from, 8);
}

void store_bits(const ScalarTraits& type, std::uint64_t bits, std::byte* to) {
  if (type.kind == 'b') bits &= 1;
  copy_number(to, &bits, type.size);
}

void store_real(const ScalarTraits& type, double value, std::byte* to) {
  if (type.size == 2) return store_bits(type, detail::ShortFloat(type.scalar).encode(value), to);
  if (type.size == 4) return store_bits(type, std::bit_cast<std::uint32_t>(static_cast<float>(value)), to);
  store_bits(type, std::bit_cast<std::uint64_t>(value), to);
}

/// A number as C or Python would write it.
class Literal {
 public:
  Literal(std::string_view text, const ScalarTraits& type) : text_(text), type_(type), digits_(lower_case(trim(text))) {
    if (digits_ == "true" || digits_ == "false") digits_ = std::to_string(digits_ == "true" ? 1 : 0);
    negative_ = digits_.starts_with('-');
    if (negative_ || digits_.starts_with('+')) digits_.erase(0, 1);
    hexadecimal_ = digits_.starts_with("0x");
    if (hexadecimal_) digits_.erase(0, 2);
    if (!hexadecimal_ && digits_.ends_with('f') && digits_ != "inf") digits_.pop_back();
  }

  template <class T>
  [[nodiscard]] T real() const {
    const auto magnitude = read<T>(hexadecimal_ ? std::chars_format::hex : std::chars_format::general);
    if (!magnitude) fail("'{}' is not a number", text_);
    return negative_ ? -*magnitude : *magnitude;
  }

  /// In two's complement.
  [[nodiscard]] std::uint64_t integer() const {
    auto magnitude = read<std::uint64_t>(hexadecimal_ ? 16 : 10);
    if (!magnitude) {
      const double value = std::abs(real<double>());
      if (value != std::floor(value)) fail("'{}' is not a whole number", text_);
      if (value >= 0x1p53) fail("'{}' is too large to be exact; write out its digits", text_);
      magnitude = static_cast<std::uint64_t>(value);
    }
    const std::uint64_t most = type_.kind == 'b' ? 1 : ~0ULL >> (64 - (8 * type_.size) + (type_.kind == 'i' ? 1 : 0));
    if (*magnitude > (!negative_ ? most : type_.kind == 'i' ? most + 1 : 0)) refuse_range();
    return negative_ ? 0 - *magnitude : *magnitude;
  }

  [[noreturn]] void refuse_range() const { fail("{} is out of range for {}", text_, type_.name); }

 private:
  template <class T>
  [[nodiscard]] std::optional<T> read(auto format) const {
    T value{};
    const char* end = digits_.data() + digits_.size();
    const auto [stop, error] = std::from_chars(digits_.data(), end, value, format);
    if (stop != end || error == std::errc::invalid_argument || digits_.starts_with('-')) return std::nullopt;
    if (error != std::errc()) refuse_range();
    return value;
  }

  std::string_view text_;
  ScalarTraits type_;
  std::string digits_;
  bool negative_ = false;
  bool hexadecimal_ = false;
};

}  // namespace

std::span<const ScalarTraits> number_types() { return types; }

const ScalarTraits& traits_of(Scalar number_type) {
  return types.at(static_cast<std::size_t>(number_type) - static_cast<std::size_t>(types.front().scalar));
}

Number load_number(const ScalarTraits& type, const std::byte* from) {
  std::uint64_t bits = 0;
  copy_number(&bits, from, type.size);
  const std::size_t unused = 64 - (8 * type.size);
  if (type.kind == 'i') return static_cast<std::int64_t>(bits << unused) >> unused;
  if (type.kind != 'f') return bits;
  if (type.size == 2) return detail::ShortFloat(type.scalar).decode(bits);
  if (type.size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

void store_text(const ScalarTraits& type, std::string_view text, std::byte* to) {
  const Literal literal(text, type);
  if (type.kind != 'f') return store_bits(type, literal.integer(), to);
  const double value = type.size == 4 ? literal.real<float>() : literal.real<double>();
  store_real(type, value, to);
  if (type.size == 2 && std::isfinite(value) && std::isinf(std::get<float>(load_number(type, to)))) {
    literal.refuse_range();
  }
}

void store_index(const ScalarTraits& type, std::uint64_t index, std::byte* to) {
  if (type.kind != 'f') return store_bits(type, index, to);
  store_real(type, static_cast<double>(index), to);
}

void store_random(const ScalarTraits& type, std::uint64_t bits, std::byte* to) {
  if (type.kind != 'f') return store_bits(type, bits, to);
  // With no more bits than the type holds, nothing rounds up to 1.
  const std::uint64_t fraction = bits >> (64 - type.precision) << (53 - type.precision);
  store_real(type, static_cast<double>(static_cast<std::int64_t>(fraction)) * 0x1p-53, to);
}

std::uint64_t parse_count(std::string_view text) {
  return Literal(text, {.name = "a count", .kind = 'u', .size = 8}).integer();
}

double parse_real(std::string_view text) { return Literal(text, traits_of(Scalar::f64)).real<double>(); }

Range parse_range(std::string_view text) {
  Range range;
  for (const std::string_view size : split(text, ',')) {
    if (range.dimensions == range.sizes.size()) fail("'{}' has more than three dimensions", text);
    // It would otherwise be hard to tell 1,024 from two dimensions.
    if (size.size() == 3 && size.starts_with('0') && lower_case(size)[1] != 'x') {
      fail("in '{}' a comma separates dimensions, not thousands", text);
    }
    range.sizes.at(range.dimensions++) = parse_count(size);
  }
  return range;
}

std::size_t checked_product(std::uint64_t first, std::uint64_t second) {
  if (first != 0 && second > largest_size / first) fail("{} times {} is too large a size", first, second);
  return first * second;
}

std::size_t checked_sum(std::size_t first, std::size_t second) {
  if (second > largest_size - first) fail("{} plus {} is too large a size", first, second);
  return first + second;
}

}  // namespace tenon::cli
