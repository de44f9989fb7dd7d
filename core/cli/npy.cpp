#include "npy.hpp"

#include <format>
#include <istream>

#include "support.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 1 << 20;
constexpr std::size_t most_fields = 1 << 16;
constexpr int deepest_nesting = 32;

/// A Python literal. A dictionary's items are its keys and values in turn.
struct HeaderValue {
  std::string_view source;
  std::vector<HeaderValue> items;

  [[nodiscard]] bool is_string() const { return source.starts_with('\'') || source.starts_with('"'); }
  [[nodiscard]] std::string_view string() const { return is_string() ? source.substr(1, source.size() - 2) : ""; }

  [[nodiscard]] const HeaderValue& at(std::string_view key) const {
    for (std::size_t index = 0; source.starts_with('{') && index + 1 < items.size(); index += 2) {
      if (items[index].string() == key) return items[index + 1];
    }
    fail("its header has no '{}'", key);
  }
};

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  HeaderValue parse(int depth = 0) {
    if (depth > deepest_nesting) fail("its header nests deeper than {} levels", deepest_nesting);
    HeaderValue literal;
    const char first = peek();
    const std::size_t start = at_;
    if (const std::size_t bracket = std::string_view("([{").find(first); bracket != std::string_view::npos) {
      const char last = ")]}"[bracket];
      for (++at_; peek() != last;) {
        literal.items.push_back(parse(depth + 1));
        if (peek() != last) expect(first == '{' && literal.items.size() % 2 == 1 ? ':' : ',');
      }
      expect(last);
    } else if (first == '\'' || first == '"') {
      for (++at_; at_ < text_.size() && text_[at_] != first;) at_ += text_[at_] == '\\' ? 2 : 1;
      expect(first);
    } else {
      at_ = text_.find_first_of(",:)]} \n", at_);
      if (at_ == start) refuse();
    }
    literal.source = text_.substr(start, at_ - start);
    return literal;
  }

 private:
  char peek() {
    at_ = text_.find_first_not_of(white_space, at_);
    if (at_ == std::string_view::npos) refuse();
    return text_[at_];
  }

  void expect(char wanted) {
    if (peek() != wanted) refuse();
    ++at_;
  }

  [[noreturn]] void refuse() const { fail("its header is damaged at character {}", std::min(at_, text_.size())); }

  std::string_view text_;
  std::size_t at_ = 0;
};

std::vector<std::uint64_t> parse_shape(const HeaderValue& tuple) {
  if (!tuple.source.starts_with('(')) fail("its header has the shape {}, which is not a tuple", tuple.source);
  std::vector<std::uint64_t> shape;
  shape.reserve(tuple.items.size());
  for (const HeaderValue& length : tuple.items) {
    shape.push_back(concerning("its shape", [&] { return parse_count(length.source); }));
  }
  return shape;
}

std::size_t product_of(const std::vector<std::uint64_t>& shape) {
  std::size_t product = 1;
  for (const std::uint64_t length : shape) product = checked_product(product, length);
  return product;
}

/// Such as "<f4". Raw bytes, "|V4", are padding.
Layout parse_type_code(std::string_view code) {
  const std::string_view kind = code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0);
  if (kind.starts_with('V')) return {.size = checked_product(parse_count(kind.substr(1)), 1)};
  for (const ScalarTraits& type : number_types()) {
    const bool is_complex = type.kind == 'f' && kind == std::format("c{}", 2 * type.size);
    if (!is_complex && kind != std::format("{}{}", type.kind, type.size)) continue;
    if (code.starts_with('>') && type.size > 1) {
      fail("its byte order is big-endian ('{}'); save a.astype(a.dtype.newbyteorder('<'))", code);
    }
    return Layout::of(type.scalar, is_complex ? 2 : 1);
  }
  fail("its type '{}' is not supported; save booleans, integers, floats of up to 64 bits, or records of them", code);
}

/// A type code, or a record: a list of (name, type) and (name, type, shape).
Layout parse_type(const HeaderValue& descr) {
  if (descr.is_string()) return parse_type_code(descr.string());
  Layout record;
  for (const HeaderValue& member : descr.items) {
    if (member.items.size() < 2) fail("its header has a damaged field, {}", member.source);
    Layout type = parse_type(member.items[1]);
    std::size_t repeats = member.items.size() > 2 ? product_of(parse_shape(member.items[2])) : 1;
    const std::size_t start = record.size;
    record.size = checked_sum(start, checked_product(repeats, type.size));
    if (type.is_plain() && repeats > 1) {
      type = Layout::of(type.fields[0].scalar, type.fields[0].count * std::exchange(repeats, 1));
    }
    for (std::size_t index = 0; index < repeats && !type.fields.empty(); ++index) {
      for (const auto& [scalar, offset, count] : type.fields) {
        record.fields.push_back({scalar, start + (index * type.size) + offset, count});
      }
      if (record.fields.size() > most_fields) fail("its records have more than {} fields", most_fields);
    }
  }
  return record;
}

std::string read_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(count))) fail("it is truncated: it ends inside its header");
  return bytes;
}

std::string type_code(Scalar scalar) {
  const ScalarTraits& type = traits_of(npy_scalar(scalar));
  return std::format("'{}{}{}'", type.size == 1 ? '|' : '<', type.kind, type.size);
}

std::string record_type(const Layout& layout) {
  std::vector<std::string> members;
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t offset) {
    if (offset > end) members.push_back(std::format("('', '|V{}')", offset - end));
  };
  for (std::size_t index = 0; const Field& field : layout.fields) {
    pad_to(field.offset);
    const std::string shape = field.count == 1 ? "" : std::format(", ({},)", field.count);
    members.push_back(std::format("('f{}', {}{})", index++, type_code(field.scalar), shape));
    end = field.offset + field.bytes();
  }
  pad_to(layout.size);
  return std::format("{::}", members);
}

}  // namespace

NpyHeader NpyHeader::describing(const Layout& element, std::uint64_t count) {
  if (element.fields.size() != 1) return {.descr = record_type(element), .item = element, .shape = {count}};
  const Field& field = element.fields.front();
  NpyHeader header{.descr = type_code(field.scalar), .item = Layout::of(npy_scalar(field.scalar)), .shape = {count}};
  if (field.count > 1) header.shape.push_back(field.count);
  return header;
}

NpyHeader NpyHeader::read(std::istream& file) {
  std::string start(magic.size(), '\0');
  file.read(start.data(), magic.size());
  start.resize(static_cast<std::size_t>(file.gcount()));
  if (start.empty()) fail("it is empty");
  if (start.starts_with("PK")) fail("it is a .npz archive; save one array with numpy.save");
  if (!magic.starts_with(start)) fail("it is not a .npy file: it does not start as numpy.save starts one");

  NpyHeader header{.version = static_cast<unsigned char>(read_bytes(file, 2)[0])};
  if (header.version < 1 || header.version > 3) fail("its format version is {}, not 1, 2 or 3", header.version);
  std::size_t length = 0;
  for (int shift = 0; const char byte : read_bytes(file, header.version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
  }
  if (length > longest_header) fail("its header has {} bytes, and the limit is {}", length, longest_header);

  const std::string text = read_bytes(file, length);
  const HeaderValue dictionary = HeaderParser(text).parse();
  header.descr = dictionary.at("descr").source;
  header.item = parse_type(dictionary.at("descr"));
  if (header.item.size == 0) fail("its type {} holds nothing", header.descr);
  if (header.item.fields.empty()) header.item = Layout::of(Scalar::u8, header.item.size);
  header.shape = parse_shape(dictionary.at("shape"));
  const auto long_axes = std::ranges::count_if(header.shape, [](std::uint64_t axis) { return axis > 1; });
  if (dictionary.at("fortran_order").source != "False" && long_axes > 1) {
    fail("it is in Fortran order; save numpy.ascontiguousarray(a)");
  }
  return header;
}

std::string NpyHeader::encode() const {
  constexpr std::size_t alignment = 64;
  std::string text = std::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descr, shape_text());
  const int written_version = text.size() + alignment > UINT16_MAX ? std::max(version, 2) : version;
  const std::size_t length_bytes = written_version == 1 ? 2 : 4;
  std::string start = std::string(magic) + static_cast<char>(written_version) + '\0';
  text.append(alignment - 1 - ((start.size() + length_bytes + text.size()) % alignment), ' ').push_back('\n');
  for (std::size_t byte = 0; byte < length_bytes; ++byte) start += static_cast<char>(text.size() >> (8 * byte));
  return start + text;
}

std::size_t NpyHeader::data_bytes() const { return checked_product(product_of(shape), item.size); }

std::string NpyHeader::shape_text() const { return std::format("({:n}{})", shape, shape.size() == 1 ? "," : ""); }

std::string numpy_name(Scalar scalar) {
  const ScalarTraits& type = traits_of(npy_scalar(scalar));
  if (type.kind == 'b') return "bool";
  return std::format("{}{}", type.kind == 'f' ? "float" : type.kind == 'i' ? "int" : "uint", 8 * type.size);
}

}  // namespace tenon::cli
