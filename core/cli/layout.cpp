#include "layout.hpp"

#include "support.hpp"

namespace tenon::cli {
namespace {

struct Member {
  Scalar scalar;
  std::size_t lanes;
  std::size_t size;
  std::size_t alignment;
};

/// OpenCL C pads three lanes to four and aligns a vector to its size. CUDA does neither to three lanes, and aligns
/// nothing past 16 bytes.
Member member_of(const ScalarTraits& type, std::size_t lanes, Language language) {
  const std::size_t size = lanes * type.size;
  if (language == Language::opencl_c || language == Language::spirv) {
    const std::size_t padded = lanes == 3 ? size + type.size : size;
    return {type.scalar, lanes, padded, padded};
  }
  return {type.scalar, lanes, size, lanes == 3 ? type.size : std::min<std::size_t>(size, 16)};
}

Member parse_member(std::string_view text, Language language) {
  const std::string name = lower_case(trim(text));
  std::string known;
  for (const ScalarTraits& type : number_types()) {
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      if (name == std::string(type.name) + (lanes == 1 ? "" : std::to_string(lanes))) {
        return member_of(type, lanes, language);
      }
    }
    known.append(type.name).append(", ");
  }
  fail("'{}' is neither zeros, iota, random nor local, nor one of the types {}or a vector such as float4", text, known);
}

std::size_t round_up(std::size_t size, std::size_t alignment) {
  return checked_sum(size, alignment - 1) / alignment * alignment;
}

}  // namespace

Layout Layout::of(Scalar scalar, std::size_t count) {
  return {{{scalar, 0, count}}, checked_product(count, traits_of(scalar).size)};
}

Layout Layout::parse(std::string_view text, Language language) {
  constexpr std::uint64_t longest_array = 65536;
  Layout layout;
  std::size_t alignment = 1;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t bracket = part.ends_with(']') ? part.find('[') : std::string_view::npos;
    const Member member = parse_member(part.substr(0, bracket), language);
    const std::uint64_t length =
        bracket == std::string_view::npos ? 1 : parse_count(part.substr(bracket + 1, part.size() - bracket - 2));
    if (length == 0 || length > longest_array) fail("'{}' must have 1 to {} elements", part, longest_array);

    const std::size_t start = round_up(layout.size, member.alignment);
    if (const Field whole{member.scalar, start, length * member.lanes}; whole.bytes() == length * member.size) {
      layout.fields.push_back(whole);
    } else {
      for (std::size_t index = 0; index < length; ++index) {
        layout.fields.push_back({member.scalar, start + (index * member.size), member.lanes});
      }
    }
    if (layout.fields.size() > longest_array) fail("the type has more than {} fields", longest_array);
    layout.size = start + (length * member.size);
    alignment = std::max(alignment, member.alignment);
  }
  layout.size = round_up(layout.size, alignment);
  return layout;
}

std::size_t Layout::numbers() const {
  std::size_t total = 0;
  for (const Field& field : fields) total += field.count;
  return total;
}

}  // namespace tenon::cli
