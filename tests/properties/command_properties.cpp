#include <format>
#include <sstream>

#include "cli/arguments.hpp"
#include "cli/compare.hpp"
#include "cli/support.hpp"
#include "conformance/temporary_directory.hpp"
#include "properties.hpp"

namespace tenon::properties {
namespace {

using Bytes = std::vector<std::byte>;

Bytes content_of(const cli::Array& array) {
  Bytes content(array.bytes());
  array.fill(content);
  return content;
}

/// What is printed can be given back, and means the same.
void check_printing(const cli::Array& array) {
  if (array.count == 0 || array.count > 4096 / array.layout.size) return;
  const Bytes content = content_of(array);
  std::vector<std::string> numbers;
  array.layout.for_each_number(std::span(content), [&](const cli::ScalarTraits& type, const std::byte* at) {
    numbers.push_back(std::visit([](auto value) { return std::format("{}", value); }, cli::load_number(type, at)));
  });
  try {
    const Bytes again = content_of(cli::list_array(array.layout, std::format("{::}", numbers)));
    require(again.size() == content.size() && !cli::compare(array.layout, content, again, 0), "printing loses nothing");
  } catch (const cli::Failure& failure) {
    require(false, std::string("what is printed can be given back: ") + failure.what());
  }
}

/// For every kind of parameter, a value gives an argument of the declared size, or is refused by the parameter's name.
bool run_arguments(const std::string& text) {
  // That would open any file. npy_files covers files.
  if (text.contains('@')) return false;
  using enum ParameterKind;
  const ElementType record{Scalar::structure, 1, 8};
  const std::pair<ParameterKind, ElementType> parameters[] = {
      {value, type_of<std::int8_t>()},   {value, type_of<double>()},
      {value, {Scalar::f32, 3, 16}},     {value, record},
      {buffer, type_of<Half>()},         {buffer, type_of<std::uint64_t>()},
      {buffer, {Scalar::i16, 2, 4}},     {buffer, record},
      {buffer, {Scalar::unknown, 1, 0}}, {local, type_of<float>()},
      {untyped, {Scalar::unknown, 1, 8}}};
  bool taken = false;
  for (const auto& [kind, type] : parameters) {
    try {
      const Signature signature{"k", {{kind, "p", "T", type}}};
      const Language language = text.size() % 2 == 0 ? Language::opencl_c : Language::cuda;
      const cli::Binding binding = cli::bind_arguments(signature, language, {{"p", text}}).at(0);
      taken = true;
      if (const auto* array = std::get_if<cli::Array>(&binding)) {
        require(kind == untyped || type.size == 0 || array->layout.size == type.size,
                "elements have the declared size");
        check_printing(*array);
      } else if (kind == value) {
        require(std::get<Argument>(binding).view().bytes == type.size, "a value has the declared size");
      }
    } catch (const cli::Failure& failure) {
      require(std::string_view(failure.what()).starts_with("k: parameter 'p'"), "a refusal names the parameter");
    }
  }
  try {
    require(cli::parse_range(text).dimensions == std::ranges::count(text, ',') + 1U, "each size is a dimension");
    require(cli::Assignment::parse(text).value.size() < text.size(), "a value is part of its assignment");
  } catch (const cli::Failure&) {
    return taken;
  }
  return true;
}

/// A file is refused by its name, or loads and is saved with the same type, shape and data.
bool npy_files(const std::string& bytes) {
  static const conformance::TemporaryDirectory folder;
  const std::string file = folder.write("a.npy", bytes);
  const cli::Layout padded = cli::Layout::parse("float3", Language::opencl_c);
  bool taken = false;
  for (const cli::ElementNeeds& needs : {cli::ElementNeeds{}, {.size = 8}, {padded, padded.size}}) {
    try {
      const cli::Array array = cli::file_array(needs, file);
      std::string saved;
      cli::write_npy(array, content_of(array), [&](std::span<const std::byte> part) {
        saved.append(reinterpret_cast<const char*>(part.data()), part.size());
      });
      std::istringstream stream(saved);
      const cli::NpyHeader header = cli::NpyHeader::read(stream);
      require(header.item == array.saved_as.item && header.shape == array.saved_as.shape, "the header survives");
      const std::string data = saved.substr(stream.tellg());
      require(data.size() == header.data_bytes() && bytes.ends_with(data), "the data survives");
      taken = true;
    } catch (const cli::Failure& failure) {
      require(std::string_view(failure.what()).starts_with(file + ": "), "a refusal names the file");
    }
  }
  return taken;
}

std::string npy_sample(const char* type, Language language) {
  const cli::NpyHeader header = cli::NpyHeader::describing(cli::Layout::parse(type, language), 2);
  return header.encode() + std::string(header.data_bytes(), '7');
}

}  // namespace

std::vector<Property> of_the_command() {
  return {{"run_arguments",
           run_arguments,
           {"-2.5e1", "0x7f", "[1, 2, 3]", "[[1,2],[3,inf]]", "zeros:10", "iota:4", "random:6", "local:64", "null",
            "int,float:[1,2.5]", "uchar[3],bfloat16,float3:random:2", "64,8,1", "true"}},
          {"npy_files",
           npy_files,
           {npy_sample("double", Language::cuda), npy_sample("float3", Language::cuda),
            npy_sample("uchar,short[2],half", Language::opencl_c)}}};
}

}  // namespace tenon::properties
