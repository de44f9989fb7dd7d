#include "check.hpp"

#include <cmath>
#include <cstdint>
#include <sstream>

namespace tenon::workloads {
namespace {

/// Integers match exactly. A float may be off by a share of itself, plus a smaller share of the largest.
template <class T>
std::string compare(std::span<const T> actual, const Expected& expected) {
  const std::vector<double>& wanted = expected.values;
  if (actual.size() != wanted.size()) return expected.buffer + " has another size than its reference";
  double largest = 0;
  for (const double value : wanted) largest = std::max(largest, std::abs(value));
  const double share = std::is_integral_v<T> ? 0 : std::is_same_v<T, float> ? 1e-5 : 1e-12;
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const double tolerance = share * ((2 * std::abs(wanted[i])) + largest);
    if (!(std::abs(actual[i] - wanted[i]) <= tolerance) && wrong++ == 0) first = i;
  }
  if (static_cast<double>(wrong) <= expected.outliers * static_cast<double>(wanted.size())) return {};
  std::ostringstream text;
  text << wrong << " of " << wanted.size() << " values differ; " << expected.buffer << '[' << first << "] is "
       << +actual[first] << ", not " << wanted[first];
  return text.str();
}

std::string compare(const Value& output, const Expected& expected) {
  switch (output.type.scalar) {
    case Scalar::f32:
      return compare(elements<float>(output), expected);
    case Scalar::f64:
      return compare(elements<double>(output), expected);
    case Scalar::u8:
      return compare(elements<std::uint8_t>(output), expected);
    case Scalar::i32:
      return compare(elements<std::int32_t>(output), expected);
    case Scalar::u32:
      return compare(elements<std::uint32_t>(output), expected);
    default:
      throw std::runtime_error("results of type " + to_string(output.type) + " cannot be compared yet");
  }
}

}  // namespace

Expected compute_reference(const Workload& workload, const Values& inputs) {
  for (const References& references :
       {algebra_references(), data_references(), finance_references(), learning_references(), signal_references(),
        simulation_references(), held_out_references()}) {
    if (const auto found = references.find(workload.name); found != references.end())
      return found->second({workload, inputs});
  }
  throw std::runtime_error(workload.name + " has no reference");
}

std::string find_mismatch(const Values& inputs, const Values& outputs, const Expected& expected) {
  std::string mismatch = "no buffer is named " + expected.buffer;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Value& output = outputs.at(index);
    if (output.name == expected.buffer) {
      mismatch = compare(output, expected);
    } else if (!std::ranges::equal(elements<std::uint8_t>(output), elements<std::uint8_t>(inputs[index]))) {
      return output.name + " was changed";
    }
  }
  return mismatch;
}

}  // namespace tenon::workloads
