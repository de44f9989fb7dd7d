#include "debug_info.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <tenon/sdk/error.hpp>
#include <utility>

namespace tenon::cuda {
namespace {

[[noreturn]] void fail(const std::string& what) { throw sdk::Error(TENON_INTERNAL, "the debug information " + what); }

class Section {
 public:
  /// Assembles lines such as `.b8 1,2`. A label counts as zero.
  Section(const std::string& ptx, const std::string& name) {
    const auto start = ptx.find(".section\t" + name);
    if (start == std::string::npos) return;
    std::istringstream lines(ptx.substr(start, ptx.find('}', start) - start));
    for (std::string line; std::getline(lines, line);) {
      std::ranges::replace(line, ',', ' ');
      std::istringstream words(line);
      std::string directive;
      if (!(words >> directive) || !directive.starts_with(".b")) continue;
      const int bits = std::stoi(directive.substr(2));
      for (std::string word; words >> word;) {
        const std::uint64_t value = std::strtoull(word.c_str(), nullptr, 0);
        for (int shift = 0; shift < bits; shift += 8) bytes_ += static_cast<char>(value >> shift);
      }
    }
  }

  [[nodiscard]] bool at_end() const { return position_ >= bytes_.size(); }
  [[nodiscard]] std::uint64_t position() const { return position_; }
  void skip(std::uint64_t bytes) { position_ += bytes; }

  std::uint64_t fixed(int bytes) {
    std::uint64_t value = 0;
    for (int index = 0; index < bytes; ++index) {
      if (at_end()) fail("is truncated");
      value |= std::uint64_t{static_cast<std::uint8_t>(bytes_[position_++])} << (8 * index);
    }
    return value;
  }

  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << (shift % 64);
      if (byte < 0x80) return value;
    }
  }

  std::string text() {
    std::string result;
    while (const std::uint64_t byte = fixed(1)) result += static_cast<char>(byte);
    return result;
  }

 private:
  std::string bytes_;
  std::uint64_t position_ = 0;
};

enum class Attribute : std::uint64_t {
  name = 0x03,
  byte_size = 0x0b,
  abstract_origin = 0x31,
  encoding = 0x3e,
  type = 0x49,
  linkage_name = 0x6e,
  mips_linkage_name = 0x2007
};

enum class Form : std::uint64_t {
  address = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0a,
  data1 = 0x0b,
  flag = 0x0c,
  signed_data = 0x0d,
  unsigned_data = 0x0f,
  reference4 = 0x13
};

struct Abbreviation {
  DebugEntry::Tag tag{};
  bool has_children = false;
  std::vector<std::pair<Attribute, Form>> fields;
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Section section) {
  std::map<std::uint64_t, Abbreviation> abbreviations;
  while (const std::uint64_t code = section.leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = DebugEntry::Tag{section.leb128()};
    abbreviation.has_children = section.fixed(1) != 0;
    while (const std::uint64_t attribute = section.leb128())
      abbreviation.fields.emplace_back(Attribute{attribute}, Form{section.leb128()});
    section.skip(1);
  }
  return abbreviations;
}

/// A block gives its length.
std::uint64_t read_number(Section& section, Form form) {
  switch (form) {
    using enum Form;
    case data1:
    case flag:
    case block1:
      return section.fixed(1);
    case data2:
    case block2:
      return section.fixed(2);
    case data4:
    case block4:
    case reference4:
      return section.fixed(4);
    case data8:
    case address:
      return section.fixed(8);
    case signed_data:
    case unsigned_data:
    case block:
      return section.leb128();
    default:
      fail("has the unknown form " + std::to_string(static_cast<std::uint64_t>(form)));
  }
}

void read_field(Section& section, Attribute attribute, Form form, DebugEntry& entry) {
  if (form == Form::string) {
    const std::string text = section.text();
    if (attribute == Attribute::name) entry.name = text;
    if (attribute == Attribute::linkage_name || attribute == Attribute::mips_linkage_name) entry.symbol = text;
    return;
  }
  const std::uint64_t number = read_number(section, form);
  if (form == Form::block || form == Form::block1 || form == Form::block2 || form == Form::block4) section.skip(number);
  if (attribute == Attribute::byte_size) entry.bytes = number;
  if (attribute == Attribute::encoding) entry.encoding = number;
  if (attribute == Attribute::type) entry.type = number;
  if (attribute == Attribute::abstract_origin) entry.origin = number;
}

}  // namespace

DebugEntries read_debug_info(const std::string& ptx) {
  Section section(ptx, ".debug_info");
  if (section.at_end()) return {};
  const auto abbreviations = read_abbreviations(Section(ptx, ".debug_abbrev"));
  constexpr std::uint64_t unit_header_bytes = 11;
  section.skip(unit_header_bytes);

  DebugEntries entries;
  std::vector<DebugEntry*> parents;
  do {
    const std::uint64_t key = section.position();
    const std::uint64_t code = section.leb128();
    if (code == 0 && !parents.empty()) {
      parents.pop_back();
      continue;
    }
    const auto found = abbreviations.find(code);
    if (found == abbreviations.end()) fail("has an unknown abbreviation");
    DebugEntry& entry = entries[key];
    entry.tag = found->second.tag;
    for (const auto& [attribute, form] : found->second.fields) read_field(section, attribute, form, entry);
    if (!parents.empty()) parents.back()->children.push_back(key);
    if (found->second.has_children) parents.push_back(&entry);
  } while (!parents.empty());
  return entries;
}

}  // namespace tenon::cuda
