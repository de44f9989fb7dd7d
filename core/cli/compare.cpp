#include "compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tenon::cli {
namespace {

double to_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

double largest_magnitude(const Layout& layout, std::span<const std::byte> content) {
  double largest = 0;
  layout.for_each_number(content, [&](const ScalarTraits& type, const std::byte* at) {
    const double magnitude = type.kind == 'f' ? std::abs(to_double(load_number(type, at))) : 0;
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  });
  return largest;
}

bool is_near(double first, double second, double allowed) {
  return std::isnan(first) ? std::isnan(second) : std::abs(first - second) <= allowed;
}

}  // namespace

std::optional<Difference> compare(const Layout& layout, std::span<const std::byte> first,
                                  std::span<const std::byte> second, double tolerance) {
  if (first.empty() || std::memcmp(first.data(), second.data(), first.size()) == 0) return std::nullopt;
  const double allowed = tolerance * std::max(largest_magnitude(layout, first), largest_magnitude(layout, second));
  std::optional<Difference> difference;
  std::size_t index = 0;
  layout.for_each_number(first, [&](const ScalarTraits& type, const std::byte* at) {
    const Number ours = load_number(type, at);
    const Number theirs = load_number(type, second.data() + (at - first.data()));
    if (ours != theirs && (type.kind != 'f' || !is_near(to_double(ours), to_double(theirs), allowed))) {
      if (!difference) difference = {0, index, ours, theirs};
      ++difference->count;
    }
    ++index;
  });
  return difference;
}

}  // namespace tenon::cli
