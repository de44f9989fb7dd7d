// Each property, on its samples and on seeded changes to them.
#include <gtest/gtest.h>

#include <random>

#include "properties.hpp"

namespace tenon::properties {
namespace {

std::string changed(const std::vector<std::string>& samples, std::mt19937& random) {
  const auto below = [&](std::size_t bound) { return random() % bound; };
  constexpr std::string_view telling = "0019 \n\t-.,:'\"[]{}()&*#\\e\xff";
  std::string text = samples[below(samples.size())];
  for (auto edits = 1 + below(3); edits > 0; --edits) {
    const std::string& donor = samples[below(samples.size())];
    const std::string pieces[] = {"", std::string(1, telling[below(telling.size())]),
                                  std::string(1, static_cast<char>(random())), donor.substr(below(donor.size()), 8),
                                  "18446744073709551616"};
    const std::string& piece = pieces[below(std::size(pieces))];
    const std::size_t replaced = below(2) == 0 ? piece.size() : below(3);
    text.replace(below(text.size() + 1), replaced, piece);
  }
  return text;
}

using Holds = testing::TestWithParam<Property>;

TEST_P(Holds, OnChangedSamples) {
  const Property& property = GetParam();
  for (const std::string& sample : property.samples) EXPECT_TRUE(property.check(sample)) << sample;
  constexpr int inputs = 1000;
  std::mt19937 random(1);
  int taken = 0;
  for (int count = 0; count < inputs; ++count) {
    const std::string input = changed(property.samples, random);
    ASSERT_NO_THROW(taken += property.check(input) ? 1 : 0) << testing::PrintToString(input);
  }
  EXPECT_GT(taken, inputs / 100);
  EXPECT_LT(taken, inputs);
}

INSTANTIATE_TEST_SUITE_P(Property, Holds, testing::ValuesIn(all()), [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace tenon::properties
