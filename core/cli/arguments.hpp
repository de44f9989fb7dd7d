// Gives each NAME=VALUE of `tenon run` to its parameter, as the type that the kernel declares.
#pragma once

#include <string>
#include <string_view>
#include <tenon/argument.hpp>
#include <tenon/kernel.hpp>
#include <variant>
#include <vector>

#include "array.hpp"

namespace tenon::cli {

struct Assignment {
  std::string name;
  std::string value;

  /// Splits at the first '='.
  static Assignment parse(std::string_view text);
};

/// A buffer that each device gets a copy of, or an argument that serves them all.
using Binding = std::variant<Array, Argument>;

/// One for each parameter, in order.
std::vector<Binding> bind_arguments(const Signature& signature, Language language,
                                    const std::vector<Assignment>& assignments);

/// By name or position.
std::size_t find_parameter(const Signature& signature, const std::string& name);
/// Its name, or its position where it has none.
std::string parameter_label(const Signature& signature, std::size_t position);

}  // namespace tenon::cli
