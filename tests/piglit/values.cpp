#include "values.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>

#include "opencl_c/real_format.hpp"
#include "test_file.hpp"

namespace tenon::piglit {

using test::RealFormat;

Values::Values(const std::string& line) {
  const std::vector<std::string> words = words_of(line);
  parameter = std::stoul(words.at(0));
  is_buffer = words.at(1) == "buffer";
  read_type(words.at(is_buffer ? 2 : 1));
  bytes.resize(offset_of(count_));

  const auto end = std::ranges::find(words, "tolerance");
  if (words.end() - end > 1) tolerance_ = std::stold(end[1]);
  counts_ulps_ = words.back() == "ulp";

  std::span given(words.begin() + (is_buffer ? 3 : 2), end);
  is_null = given.size() == 1 && given.front() == "NULL";
  if (is_null) return;
  const bool repeats = given.size() > 1 && given.front() == "repeat";
  if (repeats) given = given.subspan(1);
  if (!repeats && given.size() != count_) throw std::runtime_error("the number of values is wrong in: " + line);
  for (std::size_t index = 0; index < count_; ++index) store(index, given[index % given.size()]);
}

void Values::read_type(const std::string& type) {
  static const std::map<std::string, std::size_t> integers{{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}};
  static const std::map<std::string, std::size_t> reals{{"half", 2}, {"float", 4}, {"double", 8}};
  const std::size_t name_end = std::min(type.find_first_of("0123456789["), type.size());
  const std::size_t bracket = std::min(type.find('['), type.size());
  std::string name = type.substr(0, name_end);
  if (!reals.contains(name)) kind_ = name.starts_with('u') ? Kind::unsigned_integer : Kind::signed_integer;
  if (kind_ == Kind::unsigned_integer) name.erase(0, 1);
  const auto& sizes = kind_ == Kind::real ? reals : integers;
  if (!sizes.contains(name)) throw std::runtime_error("unknown type '" + type + "'");
  scalar_bytes_ = sizes.at(name);
  if (name_end < bracket) lanes_ = std::stoul(type.substr(name_end));
  count_ = lanes_ * (is_buffer ? std::stoul(type.substr(bracket + 1)) : 1);
}

std::size_t Values::offset_of(std::size_t index) const {
  return (lanes_ == 3 ? index + (index / 3) : index) * scalar_bytes_;
}

void Values::store(std::size_t index, const std::string& word) {
  char* end = nullptr;
  const std::uint64_t bits = kind_ == Kind::real
                                 ? RealFormat::of_size(scalar_bytes_).encode(std::strtod(word.c_str(), &end))
                                 : std::strtoull(word.c_str(), &end, 0);
  if (*end != '\0') throw std::runtime_error("'" + word + "' is not a value of its type");
  std::memcpy(&bytes[offset_of(index)], &bits, scalar_bytes_);
}

long double Values::load(std::span<const std::byte> memory, std::size_t index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &memory[offset_of(index)], scalar_bytes_);
  if (kind_ == Kind::real) return RealFormat::of_size(scalar_bytes_).decode(bits);
  if (kind_ == Kind::unsigned_integer) return bits;
  const std::size_t unused = 64 - (8 * scalar_bytes_);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

long double Values::tolerance_at(long double expected) const {
  return counts_ulps_ ? tolerance_ * RealFormat::of_size(scalar_bytes_).ulp(expected) : tolerance_;
}

std::string Values::mismatch(std::span<const std::byte> actual, const Erratum* excused) const {
  const auto same = [](long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (std::size_t index = 0; index < count_; ++index) {
    const long double expected = load(bytes, index);
    const long double value = load(actual, index);
    if (same(value, expected)) continue;
    if (excused != nullptr && same(expected, excused->expected) && same(value, excused->right)) continue;
    if (std::isfinite(expected) && std::abs(value - expected) <= tolerance_at(expected)) continue;
    std::ostringstream text;
    text.precision(kind_ == Kind::real && scalar_bytes_ < 8 ? 9 : 20);
    text << "argument " << parameter << '[' << index << "] is " << value << ", expected " << expected << " within "
         << tolerance_ << (counts_ulps_ ? " ulp" : "");
    return text.str();
  }
  return "";
}

}  // namespace tenon::piglit
