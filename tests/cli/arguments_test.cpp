// From the text of an argument to a kernel's bytes, and from those to a .npy file.
#include "arguments.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "compare.hpp"
#include "support/support.hpp"

namespace tenon::cli {
namespace {

using testing::HasSubstr;
using Bytes = std::vector<std::byte>;
using Bits = std::vector<std::uint16_t>;
using Floats = std::vector<float>;

constexpr ElementType float3{Scalar::f32, 3, 16};
constexpr ElementType float4{Scalar::f32, 4, 16};
constexpr ElementType record(std::uint32_t size) { return {Scalar::structure, 1, size}; }

Parameter value(ElementType type) { return {ParameterKind::value, "x", "T", type}; }
Parameter pointer(ElementType type) { return {ParameterKind::buffer, "x", "T*", type}; }
Parameter untyped(std::uint32_t size) { return {ParameterKind::untyped, "", "", {.size = size}}; }
template <class T>
Parameter value() {
  return value(type_of<T>());
}
template <class T>
Parameter pointer() {
  return pointer(type_of<T>());
}

Binding bound(const Parameter& parameter, const std::string& text, Language language = Language::opencl_c) {
  return bind_arguments({"k", {parameter}}, language, {{"0", text}}).front();
}

/// What the kernel would see.
template <class T = std::byte>
std::vector<T> seen(const Binding& binding) {
  if (const auto* argument = std::get_if<Argument>(&binding)) {
    std::vector<T> values(argument->view().bytes / sizeof(T));
    std::memcpy(values.data(), argument->view().data, argument->view().bytes);
    return values;
  }
  const auto& array = std::get<Array>(binding);
  std::vector<T> values(array.bytes() / sizeof(T));
  std::ranges::fill(std::as_writable_bytes(std::span(values)), std::byte{0xab});
  array.fill(std::as_writable_bytes(std::span(values)));
  return values;
}

template <class T>
T scalar(const std::string& text) {
  return seen<T>(bound(value<T>(), text)).at(0);
}

std::string refusal(const Parameter& parameter, const std::string& text) {
  try {
    seen(bound(parameter, text));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

std::string fixture(const std::string& name) { return "@" + test::data_path("npy/" + name + ".npy").string(); }
std::string fixture_bytes(const std::string& name) { return test::read_file(fixture(name).substr(1)); }

std::string saved(const Binding& binding) {
  std::string file;
  write_npy(std::get<Array>(binding), seen(binding), [&](std::span<const std::byte> piece) {
    for (const std::byte byte : piece) file += static_cast<char>(byte);
  });
  return file;
}

TEST(RunArguments, NumbersTakeTheDeclaredType) {
  EXPECT_EQ(scalar<float>("2"), 2.0F);
  EXPECT_EQ(scalar<float>(" +2.5F "), 2.5F);
  EXPECT_EQ(scalar<float>("-INF"), -HUGE_VALF);
  EXPECT_EQ(scalar<float>("1e-45"), std::numeric_limits<float>::denorm_min());
  EXPECT_EQ(scalar<double>("0.1"), 0.1);
  EXPECT_EQ(scalar<int>("1e6"), 1'000'000);
  EXPECT_EQ(scalar<int>("010"), 10);
  EXPECT_EQ(scalar<std::int8_t>("-128"), -128);
  EXPECT_EQ(scalar<unsigned>("0xFF"), 255U);
  EXPECT_EQ(scalar<std::uint64_t>("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(scalar<std::int64_t>("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(seen(bound(value<bool>(), "True")), Bytes{std::byte{1}});
}

TEST(RunArguments, WhatDoesNotFitIsRefusedByName) {
  const std::tuple<Parameter, std::string, std::string> cases[] = {
      {value<int>(), "2.5", "k: parameter 'x' (T): '2.5' is not a whole number"},
      {value<int>(), "2147483648", "out of range for int"},
      {value<unsigned>(), "-1", "out of range for uint"},
      {value<std::int64_t>(), "9007199254740993.0", "too large to be exact"},
      {value<std::uint64_t>(), "18446744073709551616", "out of range"},
      {value<int>(), "nan", "not a whole number"},
      {value<bool>(), "2", "out of range for bool"},
      {value<float>(), "1e39", "out of range for float"},
      {value<Half>(), "65520", "out of range for half"},
      {value<float>(), "--1", "not a number"},
      {value<float>(), "2,5", "one value, not 2"},
      {value<float>(), "int:2", "leave it out"},
      {value<float>(), "null", "takes a value"},
      {value(float4), "[1,2,3]", "takes 4 numbers"},
      {pointer(float4), "[[1,2,3],[4,5,6,7,8]]", "takes 4 numbers"},
      {pointer<float>(), "2.5", "takes a buffer"},
      {pointer<float>(), "local:4", "takes a buffer"},
      {pointer<float>(), "x.npy", "@x.npy"},
      {pointer<float>(), "[1,,2]", "a number is missing"},
      {pointer<float>(), "[1,2", "brackets"},
      {pointer<float>(), "[1 2]", "'1 2' is not a number"},
      {pointer<float>(), "ones:4", "'ones' is neither zeros"},
      {pointer<float>(), "zeros:-4", "out of range"},
      {pointer<float>(), "zeros:4611686018427387904", "too large"},
      {pointer(record(8)), "random:4", "name the fields' types"},
      {pointer(record(8)), "int,double:zeros:4", "takes 16 bytes, but the kernel's takes 8"},
      {untyped(8), "zeros:4", "float:zeros:100"},
      {untyped(4), "double:1", "takes 8 bytes"},
      {{ParameterKind::local, "x", "T*", float4}, "zeros:4", "local:N"}};
  for (const auto& [parameter, text, message] : cases)
    EXPECT_THAT(refusal(parameter, text), HasSubstr(message)) << text;
}

TEST(RunArguments, ShortFloatsRoundToEvenAndSurviveText) {
  EXPECT_EQ(seen<std::uint16_t>(bound(pointer<Half>(), "[2049,2051,-0]")), (Bits{0x6800, 0x6802, 0x8000}));
  EXPECT_EQ(seen<std::uint16_t>(bound(pointer<BFloat16>(), "[1,-3.14,inf]")), (Bits{0x3f80, 0xc049, 0x7f80}));
  for (const Scalar type : {Scalar::f16, Scalar::bf16}) {
    for (std::uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
      const float number = std::get<float>(load_number(traits_of(type), reinterpret_cast<std::byte*>(&bits)));
      std::uint16_t again = 0;
      store_text(traits_of(type), testing::PrintToString(double{number}), reinterpret_cast<std::byte*>(&again));
      ASSERT_TRUE(again == bits || std::isnan(number)) << bits;
    }
  }
}

TEST(RunArguments, VectorsAndStructsFollowTheSourceLanguage) {
  EXPECT_EQ(seen<float>(bound(pointer(float3), "iota:2")), (Floats{0, 1, 2, 0, 3, 4, 5, 0}));
  EXPECT_EQ(seen<float>(bound(pointer(float3), "[[1, 2, 3], [4, 5, 6],]")), (Floats{1, 2, 3, 0, 4, 5, 6, 0}));
  EXPECT_EQ(seen<float>(bound(value(float4), "1,2,3,4")), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(seen<float>(bound(value(record(32)), "float,float3:[1,2,3,4]")), (Floats{1, 0, 0, 0, 2, 3, 4, 0}));
  EXPECT_EQ(seen<float>(bound(value(record(16)), "float,float3:[1,2,3,4]", Language::cuda)), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(seen<float>(bound(pointer(record(12)), "float:iota:2")), (Floats{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(seen(bound(pointer(record(12)), "zeros:2")), Bytes(24));
  EXPECT_EQ(seen(bound(pointer(record(24)), "char,double,float[2]:[[1,.5,3,4],[2,1.5,5,6]]")),
            seen(bound(pointer(record(24)), fixture("particles"))));
  EXPECT_EQ(std::get<Argument>(bound({ParameterKind::local, "x", "T*", float3}, "local:5")).view().bytes, 80U);
}

TEST(RunArguments, WhereOnlySizesAreKnownTheSpellingGivesTheType) {
  EXPECT_EQ(seen<float>(bound(untyped(4), "2.0")), Floats{2});
  EXPECT_EQ(seen<float>(bound(untyped(4), "float:2")), Floats{2});
  EXPECT_EQ(seen<int>(bound(untyped(4), "-2")), std::vector{-2});
  EXPECT_EQ(seen<double>(bound(untyped(8), "1e3")), std::vector{1e3});
  EXPECT_EQ(std::get<Array>(bound(untyped(8), "short:[1,2,3]")).bytes(), 6U);
  EXPECT_EQ(std::get<Array>(bound(untyped(8), fixture("floats"))).layout, Layout::of(Scalar::f32));
  EXPECT_EQ(std::get<Argument>(bound(untyped(8), "int,int:1,2")).view().bytes, 8U);
}

TEST(RunArguments, RandomNumbersDependOnlyOnThePositionAndFillTheirRange) {
  // The first output of SplitMix64 from the state 0.
  EXPECT_EQ(seen<std::uint64_t>(bound(pointer<std::uint64_t>(), "random:1")).at(0), 0xe220a8397b1dcdaf);
  const auto two =
      bind_arguments({"k", {pointer<float>(), pointer<float>()}}, {}, {{"1", "random:9999"}, {"0", "random:9999"}});
  const Floats floats = seen<float>(two[0]);
  EXPECT_EQ(floats, seen<float>(bound(pointer<float>(), "random:9999")));
  EXPECT_NE(floats, seen<float>(two[1]));
  EXPECT_TRUE(std::ranges::min(floats) >= 0 && std::ranges::min(floats) < 0.01);
  EXPECT_TRUE(std::ranges::max(floats) < 1 && std::ranges::max(floats) > 0.99);
  EXPECT_EQ(std::ranges::max(seen<std::uint16_t>(bound(pointer<Half>(), "random:99999"))), 0x3bff);
  const auto [least, most] = std::ranges::minmax(seen<std::int8_t>(bound(pointer<std::int8_t>(), "random:9999")));
  EXPECT_EQ(most - least, 255);
}

TEST(Npy, LoadsWhatNumPyWrites) {
  for (const char* name : {"floats", "matrix", "complex", "version2", "version3"}) {
    EXPECT_EQ(seen<float>(bound(pointer<float>(), fixture(name))), (Floats{0, 0.5, 1, 1.5, 2, 2.5})) << name;
  }
  EXPECT_EQ(seen<float>(bound(pointer(float3), fixture("matrix"))), (Floats{0, 0.5, 1, 0, 1.5, 2, 2.5, 0}));
  EXPECT_EQ(seen<std::uint64_t>(bound(pointer<std::uint64_t>(), fixture("longs"))).at(0), 1ULL << 63);
  EXPECT_EQ(scalar<float>(fixture("scalar")), 2.5F);
}

TEST(Npy, SavesTheBytesThatNumPyWrites) {
  const std::tuple<std::string, Parameter, std::string> cases[] = {
      {"floats", pointer<float>(), "[0,.5,1,1.5,2,2.5]"},
      {"matrix", pointer(float3), "[0,.5,1,1.5,2,2.5]"},
      {"halves", pointer<Half>(), "[0.1,-2,65504,6e-8,inf]"},
      {"bools", pointer<bool>(), "[true,false,1]"},
      {"empty", pointer<float>(), "[]"},
      {"matrix", pointer<float>(), fixture("matrix")},
      {"complex", pointer<std::array<float, 2>>(), fixture("complex")},
      {"version3", pointer<float>(), fixture("version3")},
      {"particles", pointer(record(24)), fixture("particles")}};
  for (const auto& [name, parameter, text] : cases)
    EXPECT_EQ(saved(bound(parameter, text)), fixture_bytes(name)) << name;
  EXPECT_THAT(saved(bound(pointer(record(16)), "char,float[2],short:zeros:1")),
              HasSubstr("[('f0', '|i1'), ('', '|V3'), ('f1', '<f4', (2,)), ('f2', '<i2'), ('', '|V2')]"));
}

TEST(Npy, RefusalsNameTheFileAndTheCause) {
  const std::tuple<Parameter, std::string, std::string> cases[] = {
      {pointer<float>(), "doubles", "doubles.npy: it holds double (float64), not float; save a.astype('float32')"},
      {pointer<int>(), "floats", "holds float"},
      {pointer<float>(), "big_endian", "big-endian"},
      {pointer<float>(), "fortran", "Fortran order"},
      {pointer<float>(), "strings", "'<U1' is not supported"},
      {pointer<float>(), "missing", "No such file"},
      {pointer<std::array<float, 2>>(), "matrix", "shape (2, 3) does not divide"},
      {pointer(float3), "floats", "last axis must be 3"},
      {pointer(record(48)), "particles", "takes 24 bytes, but the kernel's takes 48"}};
  for (const auto& [parameter, name, message] : cases)
    EXPECT_THAT(refusal(parameter, fixture(name)), HasSubstr(message));
}

TEST(Npy, DamageIsRefused) {
  const test::TemporaryDirectory folder;
  const auto refusal_of = [&](const std::string& bytes) {
    return refusal(pointer<float>(), "@" + folder.write("x.npy", bytes).string());
  };
  const auto with_shape = [](std::vector<std::uint64_t> shape) {
    return NpyHeader{.descr = "'<f4'", .shape = std::move(shape)}.encode();
  };
  const std::string whole = fixture_bytes("floats");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    ASSERT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("truncated")) << size;
  }
  EXPECT_THAT(refusal_of(""), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(whole + whole), HasSubstr("too long"));
  EXPECT_THAT(refusal_of("1,2,3,4\n"), HasSubstr("not a .npy file"));
  EXPECT_THAT(refusal_of("PK\3\4 and so on"), HasSubstr(".npz"));
  EXPECT_THAT(refusal_of(with_shape({1ULL << 50})), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(with_shape({1ULL << 32, 1ULL << 32})), HasSubstr("too large"));
  EXPECT_THAT(refusal_of(NpyHeader{.descr = std::string(9999, '[')}.encode()), HasSubstr("nests deeper"));
  EXPECT_THAT(refusal_of(NpyHeader{.descr = std::string(2 << 20, ' ')}.encode()), HasSubstr("the limit"));
}

template <class T>
std::size_t differing(const std::vector<T>& first, const std::vector<T>& second,
                      const Layout& layout = Layout::of(type_of<T>().scalar)) {
  return compare(layout, std::as_bytes(std::span(first)), std::as_bytes(std::span(second)), 1e-4)
      .value_or(Difference{})
      .count;
}

TEST(Compare, FloatsMayDifferByAShareOfTheLargestAndIntegersNotAtAll) {
  EXPECT_EQ(differing<float>({1000, 0}, {1000, 0.09F}), 0U);
  EXPECT_EQ(differing<float>({1000, 0}, {1000, 0.11F}), 1U);
  EXPECT_EQ(differing<float>({NAN, HUGE_VALF, 0.0F}, {-NAN, HUGE_VALF, -0.0F}), 0U);
  EXPECT_EQ(differing<float>({NAN, 1, HUGE_VALF, HUGE_VALF, 1}, {1, NAN, -HUGE_VALF, 1, 2}), 5U);
  EXPECT_EQ(differing<std::int64_t>({INT64_MAX}, {INT64_MAX - 1}), 1U);
  EXPECT_EQ(differing<float>({1, 2, 3, 4}, {1, 2, 3, 9}, Layout::parse("float3", Language::opencl_c)), 0U);
}

}  // namespace
}  // namespace tenon::cli
