#include "array.hpp"

#include <fstream>
#include <memory>

#include "support.hpp"

namespace tenon::cli {
namespace {

/// `store(traits, index, address)` makes each number. Padding is zero.
Array generated(const Layout& layout, std::size_t count, auto store) {
  return {layout, count, NpyHeader::describing(layout, count), [layout, store](std::span<std::byte> memory) {
            if (!layout.is_plain()) std::ranges::fill(memory, std::byte{});
            std::uint64_t index = 0;
            layout.for_each_number(memory, [&](const ScalarTraits& type, std::byte* to) { store(type, index++, to); });
          }};
}

/// SplitMix64's output function. Unlike the standard distributions, it is the same with every library.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Every bracket must close on a whole element.
std::vector<std::string_view> list_items(std::string_view text, std::size_t per_element) {
  std::vector<std::string_view> items;
  const auto require_whole = [&] {
    if (items.size() % per_element == 0) return;
    fail("each element takes {} numbers, but a list ends with {}", per_element, items.size() % per_element);
  };
  std::ptrdiff_t depth = 0;
  for (std::string_view item : split(text, ',')) {
    std::ptrdiff_t closed = 0;
    for (; item.starts_with('['); item = trim(item.substr(1))) ++depth;
    for (; item.ends_with(']'); item = trim(item.substr(0, item.size() - 1))) ++closed;
    if (item.empty() && closed == 0) fail("a number is missing");
    if (!item.empty()) items.push_back(item);
    if (closed > 0) require_whole();
    depth -= closed;
    if (depth < 0) break;
  }
  if (depth != 0) fail("its brackets do not match; quote a list that has spaces");
  require_whole();
  return items;
}

bool serves(Scalar stored, Scalar wanted) {
  const auto is_integer = [](Scalar type) { return traits_of(type).kind == 'i' || traits_of(type).kind == 'u'; };
  return stored == npy_scalar(wanted) ||
         (is_integer(stored) && is_integer(wanted) && traits_of(stored).size == traits_of(wanted).size);
}

void check_type(const NpyHeader& header, const Layout& wanted) {
  if (wanted.fields.size() != 1) return;
  const Scalar scalar = wanted.fields.front().scalar;
  for (const Field& field : header.item.fields) {
    if (serves(field.scalar, scalar)) continue;
    fail("it holds {} ({}), not {}; save a.astype('{}')", traits_of(field.scalar).name, numpy_name(field.scalar),
         traits_of(scalar).name, numpy_name(scalar));
  }
  if (header.item.numbers() * traits_of(scalar).size != header.item.size) fail("its records have padding");
}

/// Whether the last axes make up one element of that size.
bool ends_in_element(const NpyHeader& header, std::size_t size) {
  std::size_t bytes = header.item.size;
  for (auto axis = header.shape.rbegin(); axis != header.shape.rend() && bytes < size; ++axis) {
    bytes = checked_product(bytes, *axis);
  }
  return bytes == size;
}

/// The bytes that one element takes in the file, which may leave out a vector's padding.
std::size_t stored_size(const NpyHeader& header, const Layout& layout) {
  if (ends_in_element(header, layout.size)) return layout.size;
  if (const Field& field = layout.fields.front(); layout.fields.size() == 1 && !layout.is_plain()) {
    if (ends_in_element(header, field.bytes())) return field.bytes();
    fail("its shape is {}, but its last axis must be {}", header.shape_text(), field.count);
  }
  if (checked_product(header.shape.empty() ? 1 : header.shape.back(), header.item.size) % layout.size != 0) {
    fail("its shape {} does not divide into elements of {} bytes", header.shape_text(), layout.size);
  }
  return layout.size;
}

void check_length(std::uint64_t found, const NpyHeader& header) {
  if (found == header.data_bytes()) return;
  fail("it is {}: the shape {} takes {} bytes of data, and it has {}",
       found < header.data_bytes() ? "truncated" : "too long", header.shape_text(), header.data_bytes(), found);
}

void read_elements(std::istream& file, const NpyHeader& header, std::size_t stored, std::size_t size,
                   std::span<std::byte> memory) {
  file.read(reinterpret_cast<char*>(memory.data()), static_cast<std::streamsize>(header.data_bytes()));
  if (file.bad()) fail("{}", last_system_error());
  check_length(static_cast<std::uint64_t>(file.gcount()), header);
  if (stored == size) return;
  for (std::size_t index = memory.size() / size; index-- > 0;) {
    const auto element = memory.subspan(index * size, size);
    std::ranges::copy_backward(memory.subspan(index * stored, stored), element.first(stored).end());
    std::ranges::fill(element.subspan(stored), std::byte{});
  }
}

Array open_array(const ElementNeeds& needs, const std::string& path) {
  std::error_code no_size;
  const std::uintmax_t file_size = std::filesystem::file_size(to_path(path), no_size);
  if (no_size == std::errc::is_a_directory) fail("it is a folder");
  const auto file = std::make_shared<std::ifstream>(to_path(path), std::ios::binary);
  if (!*file) fail("{}", last_system_error());
  const NpyHeader header = NpyHeader::read(*file);
  // A pipe has no size, and shows truncation only when it is read.
  if (!no_size) check_length(file_size - static_cast<std::uintmax_t>(file->tellg()), header);

  const Layout layout = needs.layout ? *needs.layout : fitted(header.item, needs.size);
  if (needs.layout) check_type(header, layout);
  const std::size_t stored = stored_size(header, layout);
  return {layout, header.data_bytes() / stored, header, [=, size = layout.size](std::span<std::byte> memory) {
            concerning(path, [&] { read_elements(*file, header, stored, size, memory); });
            // Windows would not let the result be saved over a file that is open.
            file->close();
          }};
}

}  // namespace

Layout fitted(const Layout& layout, std::size_t size) {
  if (size == 0 || size == layout.size) return layout;
  if (!layout.is_plain() || size % layout.size != 0) {
    fail("the type given takes {} bytes, but the kernel's takes {}", layout.size, size);
  }
  return Layout::of(layout.fields.front().scalar, size / layout.size * layout.numbers());
}

Array zeros_array(const Layout& layout, std::size_t count) {
  return {layout, count, NpyHeader::describing(layout, count),
          [](std::span<std::byte> memory) { std::ranges::fill(memory, std::byte{}); }};
}

Array iota_array(const Layout& layout, std::size_t count) { return generated(layout, count, &store_index); }

Array random_array(const Layout& layout, std::size_t count, std::uint64_t seed) {
  return generated(layout, count,
                   [start = scramble(seed)](const ScalarTraits& type, std::uint64_t index, std::byte* to) {
                     store_random(type, scramble(start + ((index + 1) * 0x9e3779b97f4a7c15)), to);
                   });
}

Array list_array(const Layout& layout, std::string_view text) {
  const std::vector<std::string_view> items = list_items(text, layout.numbers());
  Array array = generated(
      layout, items.size() / layout.numbers(),
      [&items](const ScalarTraits& type, std::uint64_t index, std::byte* to) { store_text(type, items[index], to); });
  std::vector<std::byte> values(array.bytes());
  array.fill(values);
  array.fill = [values = std::move(values)](std::span<std::byte> memory) { std::ranges::copy(values, memory.begin()); };
  return array;
}

Array file_array(const ElementNeeds& needs, const std::string& path) {
  if (path.empty()) fail("a file name must follow @");
  return concerning(path, [&] { return open_array(needs, path); });
}

void write_npy(const Array& array, std::span<const std::byte> content,
               const std::function<void(std::span<const std::byte>)>& write) {
  const std::string header = array.saved_as.encode();
  write(std::as_bytes(std::span(header)));
  if (array.saved_as.data_bytes() == content.size()) return write(content);
  const std::size_t unpadded = array.saved_as.data_bytes() / array.count;
  for (std::size_t start = 0; start < content.size(); start += array.layout.size) {
    write(content.subspan(start, unpadded));
  }
}

}  // namespace tenon::cli
