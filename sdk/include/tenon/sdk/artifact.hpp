// Signatures and build results as C++ values.
#pragma once

#include <tenon/sdk/abi.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <tenon/sdk/error.hpp>
#include <tenon/sdk/source.hpp>
#include <utility>
#include <vector>

namespace tenon::sdk {

template <class Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) noexcept {
  return (value / divisor) + (value % divisor != 0 ? 1 : 0);
}

template <class Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) noexcept {
  return divide_up(value, multiple) * multiple;
}

/// See tenon_parameter.
struct Parameter {
  tenon_parameter_kind kind = TENON_PARAMETER_VALUE;
  std::string name;
  std::string type_name;
  tenon_scalar scalar = TENON_SCALAR_UNKNOWN;
  std::uint32_t lanes = 1;
  std::uint32_t element_size = 0;
  std::uint32_t element_alignment = 0;
  std::uint32_t flags = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// See tenon_signature.
struct Signature {
  std::uint32_t flags = 0;
  std::string name;
  std::string symbol;
  std::string refusal;
  std::vector<Parameter> parameters;
  std::uint32_t argument_bytes = 0;
  std::array<std::uint32_t, 3> required_local{};

  [[nodiscard]] bool ungrouped() const noexcept { return (flags & TENON_KERNEL_UNGROUPED) != 0; }

  /// Gives a parameter the next slot of `size` bytes at `alignment`.
  void append(Parameter parameter, std::uint32_t size, std::uint32_t alignment) {
    parameter.offset = round_up(argument_bytes, alignment);
    parameter.size = size;
    argument_bytes = parameter.offset + size;
    parameters.push_back(std::move(parameter));
  }
};

/// See tenon_dependency.
struct Dependency {
  std::string path;
  std::string content;
  bool exists = true;

  bool operator==(const Dependency&) const = default;
};

/// See tenon_artifact.
struct Artifact {
  std::uint32_t flags = 0;
  std::string code;
  std::string intermediate;
  std::string log;
  std::vector<Signature> kernels;
  std::vector<Dependency> dependencies;
  std::string variables;
};

namespace detail {

inline Parameter from_abi(const tenon_parameter& theirs) {
  const tenon_parameter abi = read_struct(theirs);
  return {abi.kind,  abi.name,   abi.type_name, abi.scalar, abi.lanes, abi.element_size, abi.element_alignment,
          abi.flags, abi.offset, abi.size};
}

inline Signature from_abi(const tenon_signature& theirs) {
  const tenon_signature abi = read_struct(theirs);
  Signature signature{
      abi.flags, abi.name, abi.symbol, abi.refusal, {}, abi.argument_bytes, std::to_array(abi.required_local)};
  for (const auto* parameter : std::span(abi.parameters, abi.parameter_count)) {
    signature.parameters.push_back(from_abi(*parameter));
  }
  return signature;
}

class ExportedArtifact : public tenon_artifact {
 public:
  explicit ExportedArtifact(Artifact artifact) : tenon_artifact{}, value_(std::move(artifact)) {
    for (const Signature& signature : value_.kernels) kernel_list_.push_back(&view(signature));
    for (const Dependency& file : value_.dependencies) {
      dependencies_.push_back({file.path.c_str(), to_abi(file.content), file.exists ? 1U : 0U});
    }
    static_cast<tenon_artifact&>(*this) = {
        .struct_size = sizeof(tenon_artifact),
        .flags = value_.flags,
        .release = [](tenon_artifact* self) { delete static_cast<ExportedArtifact*>(self); },
        .code = to_abi(value_.code),
        .intermediate = to_abi(value_.intermediate),
        .log = value_.log.c_str(),
        .kernels = kernel_list_.data(),
        .kernel_count = kernel_list_.size(),
        .dependencies = dependencies_.data(),
        .dependency_count = dependencies_.size(),
        .variables = to_abi(value_.variables)};
  }

 private:
  const tenon_signature& view(const Signature& kernel) {
    auto& list = parameter_lists_.emplace_back();
    for (const Parameter& p : kernel.parameters) {
      parameters_.push_back({sizeof(tenon_parameter), p.kind, p.name.c_str(), p.type_name.c_str(), p.scalar, p.lanes,
                             p.element_size, p.element_alignment, p.flags, p.offset, p.size});
      list.push_back(&parameters_.back());
    }
    const auto [x, y, z] = kernel.required_local;
    signatures_.push_back({sizeof(tenon_signature),
                           kernel.flags,
                           kernel.name.c_str(),
                           kernel.symbol.c_str(),
                           kernel.refusal.c_str(),
                           list.data(),
                           list.size(),
                           kernel.argument_bytes,
                           {x, y, z}});
    return signatures_.back();
  }

  Artifact value_;
  std::deque<tenon_parameter> parameters_;
  std::deque<std::vector<const tenon_parameter*>> parameter_lists_;
  std::deque<tenon_signature> signatures_;
  std::vector<const tenon_signature*> kernel_list_;
  std::vector<tenon_dependency> dependencies_;
};

}  // namespace detail

/// The receiver releases the result.
inline tenon_artifact* give(Artifact artifact) { return new detail::ExportedArtifact(std::move(artifact)); }

/// Copies an artifact from the other side, and releases it.
inline Artifact take(tenon_artifact* theirs) {
  const Released<tenon_artifact> owned(theirs);
  const tenon_artifact abi = read_struct(*owned);
  Artifact artifact{abi.flags, from_abi(abi.code),     from_abi(abi.intermediate), abi.log, {},
                    {},        from_abi(abi.variables)};
  for (const auto* kernel : std::span(abi.kernels, abi.kernel_count)) {
    artifact.kernels.push_back(detail::from_abi(*kernel));
  }
  for (const tenon_dependency& file : std::span(abi.dependencies, abi.dependency_count)) {
    artifact.dependencies.push_back({file.path, from_abi(file.content), file.exists != 0});
  }
  return artifact;
}

}  // namespace tenon::sdk
