// The binary form of sources and artifacts, shared by the cache and by the pipe to the compiler worker. It is private
// to one release: bump `version` with any change.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/error.hpp>
#include <tenon/sdk/source.hpp>
#include <tuple>
#include <type_traits>
#include <vector>

namespace tenon::protocol {

inline constexpr std::uint32_t version = 2;

/// The worker reads requests from standard input and answers each on standard output, until its input ends. A message
/// is its length as a uint64_t, then its encoding.
struct Request {
  std::uint32_t protocol_version = version;
  sdk::Source source;
  sdk::Target target;
};

struct Reply {
  tenon_code code = TENON_OK;
  std::string message;
  sdk::Artifact artifact;
};

template <class Value, class Record>
concept Is = std::is_same_v<std::remove_const_t<Value>, Record>;

auto fields(Is<sdk::Source> auto& v) {
  return std::tie(v.language, v.text, v.name, v.entries, v.defines, v.include_paths, v.extra_flags, v.headers,
                  v.optimization, v.flags, v.max_registers);
}
auto fields(Is<sdk::Target> auto& v) {
  return std::tie(v.kind, v.architecture, v.kernel, v.variant, v.local, v.global, v.arguments, v.fixed, v.form);
}
auto fields(Is<sdk::Parameter> auto& v) {
  return std::tie(v.kind, v.name, v.type_name, v.scalar, v.lanes, v.element_size, v.element_alignment, v.flags,
                  v.offset, v.size);
}
auto fields(Is<sdk::Signature> auto& v) {
  return std::tie(v.flags, v.name, v.symbol, v.refusal, v.parameters, v.argument_bytes, v.required_local);
}
auto fields(Is<sdk::Dependency> auto& v) { return std::tie(v.path, v.content, v.exists); }
auto fields(Is<sdk::Artifact> auto& v) {
  return std::tie(v.flags, v.code, v.intermediate, v.log, v.kernels, v.dependencies, v.variables);
}
auto fields(Is<Request> auto& v) { return std::tie(v.protocol_version, v.source, v.target); }
auto fields(Is<Reply> auto& v) { return std::tie(v.code, v.message, v.artifact); }

class Writer {
 public:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      put(std::uint64_t{value.size()});
      bytes += value;
    } else if constexpr (requires { std::tuple_size<Value>::value; }) {
      std::apply([&](const auto&... parts) { (put(parts), ...); }, value);
    } else if constexpr (requires { value.begin(); }) {
      put(std::uint64_t{value.size()});
      for (const auto& item : value) put(item);
    } else {
      put(fields(value));
    }
  }

  std::string bytes;
};

/// Throws on damaged input, and allocates no more than in proportion to its size.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      value = next<std::uint8_t>() != 0;
    } else if constexpr (std::is_integral_v<Value>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      value = take(next<std::uint64_t>());
    } else if constexpr (requires { std::tuple_size<Value>::value; }) {
      std::apply([&](auto&... parts) { (get(parts), ...); }, value);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      using Item = std::pair<typename Value::key_type, typename Value::mapped_type>;
      for (auto left = next<std::uint64_t>(); left > 0; --left) value.insert(next<Item>());
    } else if constexpr (requires { value.begin(); }) {
      for (auto left = next<std::uint64_t>(); left > 0; --left) get(value.emplace_back());
    } else {
      auto parts = fields(value);
      get(parts);
    }
  }

  template <class Value>
  Value next() {
    Value value{};
    get(value);
    return value;
  }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw sdk::Error(TENON_INTERNAL, "a message is truncated");
    const std::string_view part = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return part;
  }

  std::string_view rest_;
};

template <class... Values>
std::string encode(const Values&... values) {
  Writer writer;
  (writer.put(values), ...);
  return std::move(writer.bytes);
}

template <class Value>
Value decode(std::string_view bytes) {
  return Reader(bytes).next<Value>();
}

}  // namespace tenon::protocol
