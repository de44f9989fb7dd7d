#include "signatures.hpp"

#include <algorithm>
#include <bit>
#include <boost/core/demangle.hpp>
#include <map>
#include <set>
#include <string_view>

#include "debug_info.hpp"

namespace tenon::cuda {
namespace {

using Tag = DebugEntry::Tag;

tenon_scalar integer_of(std::uint64_t bytes, bool is_signed) {
  if (!std::has_single_bit(bytes) || bytes > 8) return TENON_SCALAR_STRUCT;
  return TENON_SCALAR_I8 + (2 * std::countr_zero(bytes)) + (is_signed ? 0 : 1);
}

tenon_scalar scalar_of(const DebugEntry& base) {
  enum : std::uint64_t { boolean = 2, floating = 4, signed_integer = 5, signed_char = 6 };
  if (base.encoding == boolean) return TENON_SCALAR_BOOL;
  if (base.encoding != floating)
    return integer_of(base.bytes, base.encoding == signed_integer || base.encoding == signed_char);
  if (base.bytes == 4) return TENON_SCALAR_F32;
  return base.bytes == 8 ? TENON_SCALAR_F64 : TENON_SCALAR_UNKNOWN;
}

/// CUDA declares its vectors as structs.
bool is_vector_name(std::string_view name) {
  static const std::set<std::string_view> scalars{"char", "uchar", "short",    "ushort",    "int",   "uint",
                                                  "long", "ulong", "longlong", "ulonglong", "float", "double"};
  const auto digit = name.find_first_of("1234");
  if (digit == std::string_view::npos || !scalars.contains(name.substr(0, digit))) return false;
  const std::string_view rest = name.substr(digit + 1);
  return rest.empty() || rest == "_16a" || rest == "_32a";
}

/// "inner::k" for the kernel k in that namespace.
std::string with_namespaces(const sdk::Signature& kernel) {
  const std::string declaration = boost::core::demangle(kernel.symbol.c_str());
  const std::string qualified = declaration.substr(0, declaration.find('('));
  return qualified.ends_with("::" + kernel.name) && !qualified.contains(' ') ? qualified : kernel.name;
}

class Describer {
 public:
  explicit Describer(const DebugEntries& entries) : entries_(entries) {}

  /// An entry for code that was also inlined elsewhere leaves its name and type to another.
  [[nodiscard]] const DebugEntry& declaration(const DebugEntry& entry) const {
    return entry.origin == 0 ? entry : at(entry.origin);  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  [[nodiscard]] sdk::Signature kernel(const DebugEntry& function) const {
    sdk::Signature signature{.name = declaration(function).name, .symbol = declaration(function).symbol};
    for (const std::uint64_t key : declaration(function).children) {
      if (at(key).tag == Tag::parameter) signature.parameters.push_back(parameter(at(key)));
    }
    return signature;
  }

 private:
  [[nodiscard]] const DebugEntry& at(std::uint64_t key) const {
    static const DebugEntry none{.name = "void"};
    const auto found = entries_.find(key);
    return found == entries_.end() ? none : found->second;
  }

  /// The type under aliases and qualifiers.
  const DebugEntry& strip(std::uint64_t key, bool& is_const) const {
    const DebugEntry& type = at(key);
    is_const = is_const || type.tag == Tag::const_type;
    const bool wraps = type.tag == Tag::type_alias || type.tag == Tag::const_type || type.tag == Tag::volatile_type ||
                       type.tag == Tag::restrict_type;
    return wraps ? strip(type.type, is_const) : type;
  }

  [[nodiscard]] std::string spell(std::uint64_t key) const {
    const DebugEntry& type = at(key);
    if (type.tag == Tag::pointer) return spell(type.type) + '*';
    if (type.tag == Tag::array) return spell(type.type) + "[]";
    if (type.tag == Tag::const_type && at(type.type).tag != Tag::pointer) return "const " + spell(type.type);
    return type.name.empty() && type.type != 0 ? spell(type.type) : type.name;
  }

  void describe_element(const DebugEntry& type, sdk::Parameter& parameter) const {
    static const std::map<std::string, std::pair<tenon_scalar, std::uint32_t>> halves{
        {"__half", {TENON_SCALAR_F16, 1}},
        {"__half2", {TENON_SCALAR_F16, 2}},
        {"__nv_bfloat16", {TENON_SCALAR_BF16, 1}},
        {"__nv_bfloat162", {TENON_SCALAR_BF16, 2}}};
    bool ignored = false;
    parameter.element_size = static_cast<std::uint32_t>(type.bytes);
    if (type.tag == Tag::base_type) {
      parameter.scalar = scalar_of(type);
    } else if (type.tag == Tag::enumeration) {
      parameter.scalar = integer_of(type.bytes, true);
    } else if (type.tag == Tag::pointer) {
      parameter.scalar = TENON_SCALAR_U64;
      parameter.element_size = sizeof(tenon_memory);
    } else if (type.tag == Tag::array) {
      describe_element(strip(type.type, ignored), parameter);
    } else if (const auto half = halves.find(type.name); half != halves.end()) {
      std::tie(parameter.scalar, parameter.lanes) = half->second;
    } else if (is_vector_name(type.name) && !type.children.empty()) {
      parameter.scalar = scalar_of(strip(at(type.children.front()).type, ignored));
      parameter.lanes = static_cast<std::uint32_t>(
          std::ranges::count_if(type.children, [&](std::uint64_t key) { return at(key).tag == Tag::member; }));
    } else if (type.bytes != 0) {
      parameter.scalar = TENON_SCALAR_STRUCT;
    }
    // CUDA aligns numbers to their size, and vectors of 2 and 4 to theirs up to 16 bytes.
    if (parameter.scalar > TENON_SCALAR_STRUCT) {
      parameter.element_alignment =
          parameter.lanes == 3 ? parameter.element_size / 3 : std::min(parameter.element_size, 16U);
    }
  }

  [[nodiscard]] sdk::Parameter parameter(const DebugEntry& entry) const {
    sdk::Parameter parameter{.name = entry.name, .type_name = spell(entry.type)};
    bool ignored = false;
    const DebugEntry& type = strip(entry.type, ignored);
    if (type.tag != Tag::pointer) {
      describe_element(type, parameter);
      parameter.size = parameter.element_size;
      return parameter;
    }
    bool is_const = false;
    describe_element(strip(type.type, is_const), parameter);
    parameter.kind = TENON_PARAMETER_BUFFER;
    parameter.flags = is_const ? TENON_PARAMETER_READ_ONLY : 0;
    parameter.size = sizeof(tenon_memory);
    return parameter;
  }

  const DebugEntries& entries_;
};

}  // namespace

std::vector<sdk::Signature> read_signatures(const std::string& ptx) {
  const DebugEntries entries = read_debug_info(ptx);
  const Describer describer(entries);
  std::set<std::string> pending;
  constexpr std::string_view directive = ".entry ";
  for (auto at = ptx.find(directive); at != std::string::npos; at = ptx.find(directive, at)) {
    at += directive.size();
    pending.insert(ptx.substr(at, ptx.find_first_of("(\n", at) - at));
  }
  std::vector<sdk::Signature> kernels;
  std::map<std::string, int> uses;
  for (const auto& [key, entry] : entries) {
    if (entry.tag != Tag::function || pending.erase(describer.declaration(entry).symbol) == 0) continue;
    sdk::Signature& kernel = kernels.emplace_back(describer.kernel(entry));
    kernel.name = with_namespaces(kernel);
    ++uses[kernel.name];
  }
  // Overloads need their whole declaration to tell them apart.
  for (sdk::Signature& kernel : kernels) {
    if (uses[kernel.name] > 1 && kernel.name != kernel.symbol)
      kernel.name = boost::core::demangle(kernel.symbol.c_str());
  }
  return kernels;
}

}  // namespace tenon::cuda
