// One `arg_in` or `arg_out` line:  INDEX [buffer] TYPE[[LENGTH]] (NULL | [repeat] VALUE...) [tolerance LIMIT [ulp]]
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "errata.hpp"

namespace tenon::piglit {

class Values {
 public:
  explicit Values(const std::string& line);

  /// Describes the first element of `actual` that is too far from these values. Empty if there is none.
  [[nodiscard]] std::string mismatch(std::span<const std::byte> actual, const Erratum* excused = nullptr) const;

  std::size_t parameter = 0;
  bool is_buffer = false;
  bool is_null = false;
  std::vector<std::byte> bytes;

 private:
  void read_type(const std::string& type);
  void store(std::size_t index, const std::string& word);
  [[nodiscard]] std::size_t offset_of(std::size_t index) const;
  [[nodiscard]] long double load(std::span<const std::byte> memory, std::size_t index) const;
  [[nodiscard]] long double tolerance_at(long double expected) const;

  enum class Kind { signed_integer, unsigned_integer, real };
  Kind kind_ = Kind::real;
  std::size_t scalar_bytes_ = 0;
  std::size_t lanes_ = 1;
  std::size_t count_ = 0;  ///< Of scalars, without the padding of 3-vectors.
  long double tolerance_ = 0;
  bool counts_ulps_ = false;
};

}  // namespace tenon::piglit
