#include "arguments.hpp"

#include <format>
#include <optional>

#include "support.hpp"

namespace tenon::cli {
namespace {

/// [TYPE:]FORM, taken apart.
struct Value {
  enum class Form { numbers, list, file, null, zeros, iota, random, local };

  Form form = Form::numbers;
  std::string_view text;  ///< The numbers, the path or the count.
  std::optional<Layout> type;
};

using Form = Value::Form;

Value parse_value(std::string_view text, Language language, const std::optional<Layout>& type = {}) {
  if (text.starts_with('@')) return {Form::file, text.substr(1), type};
  text = trim(text);
  if (text.starts_with('[')) return {Form::list, text, type};
  const std::size_t colon = text.find(':');
  const std::string word = lower_case(trim(text.substr(0, colon)));
  if (word.ends_with(".npy")) fail("write a file as @{}", text);
  if (colon == std::string_view::npos) return {word == "null" ? Form::null : Form::numbers, text, type};
  const std::string_view rest = text.substr(colon + 1);
  for (const auto& [name, form] :
       {std::pair{"zeros", Form::zeros}, {"iota", Form::iota}, {"random", Form::random}, {"local", Form::local}}) {
    if (word == name) return {form, rest, type};
  }
  if (type) fail("'{}' is neither zeros, iota, random nor local", word);
  return parse_value(rest, language, Layout::parse(word, language));
}

/// Where only sizes are known, what looks like a buffer and has a pointer's size is one.
ParameterKind kind_of(const Parameter& parameter, const Value& value) {
  if (parameter.kind != ParameterKind::untyped) return parameter.kind;
  return value.form != Form::numbers && parameter.type.size == 8 ? ParameterKind::buffer : ParameterKind::value;
}

/// As in C, a number with no point and no exponent is an integer.
std::optional<Layout> type_of_literal(std::string_view text, std::size_t size) {
  const std::string digits = lower_case(text);
  const bool is_real = digits.find_first_of(digits.contains('x') ? ".p" : ".enf") != std::string::npos;
  const char kind = is_real && digits != "true" && digits != "false" ? 'f' : text.starts_with('-') ? 'i' : 'u';
  for (const ScalarTraits& type : number_types()) {
    if (type.kind == kind && type.size == size) return Layout::of(type.scalar);
  }
  return std::nullopt;
}

ElementNeeds needs_of(const Parameter& parameter, const Value& value) {
  const ElementType& declared = parameter.type;
  if (is_number(declared.scalar)) {
    const Layout layout{{{declared.scalar, 0, declared.lanes}}, declared.size};
    if (value.type && value.type != layout && value.type != Layout::of(declared.scalar)) {
      fail("the type before the colon is another; leave it out");
    }
    return {layout, layout.size};
  }
  const bool is_untyped = parameter.kind == ParameterKind::untyped;
  const bool is_sized = kind_of(parameter, value) == ParameterKind::value ||
                        (!is_untyped && (declared.scalar == Scalar::structure || declared.size > 1));
  const std::size_t size = is_sized ? declared.size : 0;
  if (value.type) return {fitted(*value.type, size), size};
  if (is_untyped && value.form == Form::numbers) return {type_of_literal(value.text, size), size};
  if (size != 0 && (value.form == Form::zeros || value.form == Form::local))
    return {Layout::of(Scalar::u8, size), size};
  return {.size = size};
}

const Layout& known_layout(const ElementNeeds& needs) {
  if (needs.layout) return *needs.layout;
  if (needs.size == 0) fail("the kernel does not tell the type; name it first, as in float:zeros:100");
  fail("the kernel tells only the size, {} bytes; name the fields' types first, as in int,float:[1,2.5]", needs.size);
}

Array array_of(const Value& value, const ElementNeeds& needs, std::size_t position) {
  if (value.form == Form::file) return file_array(needs, std::string(value.text));
  const Layout& layout = known_layout(needs);
  if (value.form == Form::zeros) return zeros_array(layout, parse_count(value.text));
  if (value.form == Form::iota) return iota_array(layout, parse_count(value.text));
  if (value.form == Form::random) return random_array(layout, parse_count(value.text), position);
  return list_array(layout, value.text);
}

Binding bind_one(const Parameter& parameter, std::size_t position, const Value& value) {
  const ParameterKind kind = kind_of(parameter, value);
  if (kind == ParameterKind::local) {
    if (value.form != Form::local) fail("it takes local memory: local:N");
    const std::size_t element_size = known_layout(needs_of(parameter, value)).size;
    return Argument(LocalMemory{checked_product(parse_count(value.text), element_size)});
  }
  if (kind == ParameterKind::buffer) {
    if (value.form == Form::null) return Argument(nullptr);
    if (value.form == Form::numbers || value.form == Form::local) {
      fail("it takes a buffer: [1,2,3], @FILE.npy, zeros:N, iota:N, random:N or null");
    }
    return array_of(value, needs_of(parameter, value), position);
  }
  if (value.form == Form::null || value.form == Form::local) fail("it takes a value");
  const Array array = array_of(value, needs_of(parameter, value), position);
  if (array.count != 1) fail("it takes one value, not {}", array.count);
  std::vector<std::byte> bytes(array.bytes());
  array.fill(bytes);
  return Argument::value(parameter.type, bytes.data());
}

std::string declaration(const Signature& signature, std::size_t position) {
  const Parameter& parameter = signature.parameters[position];
  const std::string label = parameter_label(signature, position);
  if (parameter.type_name.empty()) return std::format("'{}' ({} bytes)", label, parameter.type.size);
  return std::format("'{}' ({})", label, parameter.type_name);
}

}  // namespace

Assignment Assignment::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    fail("'{}' is not NAME=VALUE", text);
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

std::vector<Binding> bind_arguments(const Signature& signature, Language language,
                                    const std::vector<Assignment>& assignments) {
  std::vector<const Assignment*> given(signature.parameters.size());
  for (const Assignment& assignment : assignments) {
    const std::size_t position = find_parameter(signature, assignment.name);
    if (std::exchange(given[position], &assignment) != nullptr) {
      fail("{}: parameter {} is given twice", signature.name, declaration(signature, position));
    }
  }
  std::vector<std::string> missing;
  for (std::size_t position = 0; position < given.size(); ++position) {
    if (given[position] == nullptr) missing.push_back(declaration(signature, position));
  }
  if (!missing.empty()) fail("{}: an argument NAME=VALUE is missing for {:n:}", signature.name, missing);

  std::vector<Binding> bindings;
  bindings.reserve(given.size());
  for (std::size_t position = 0; position < given.size(); ++position) {
    bindings.push_back(concerning(signature.name + ": parameter " + declaration(signature, position), [&] {
      return bind_one(signature.parameters[position], position, parse_value(given[position]->value, language));
    }));
  }
  return bindings;
}

std::size_t find_parameter(const Signature& signature, const std::string& name) {
  std::vector<std::string> known;
  for (std::size_t position = 0; position < signature.parameters.size(); ++position) {
    if (name == parameter_label(signature, position) || name == std::to_string(position)) return position;
    known.push_back(declaration(signature, position));
  }
  if (known.empty()) known.emplace_back("none");
  fail("{} has no parameter '{}'; it has {:n:}", signature.name, name, known);
}

std::string parameter_label(const Signature& signature, std::size_t position) {
  const std::string& name = signature.parameters[position].name;
  return name.empty() ? std::to_string(position) : name;
}

}  // namespace tenon::cli
