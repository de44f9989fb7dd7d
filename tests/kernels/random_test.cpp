// Random kernels give the same results vectorized, unvectorized and on PoCL.
//
// TENON_RANDOM_KERNELS=FIRST,COUNT chooses the seeds, which the shards share out.
#include <cstdio>
#include <cstdlib>
#include <random>

#include "random_kernel.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

constexpr std::uint32_t shards = 4;

std::vector<std::uint32_t> run(const Context& context, const RandomKernel& random) {
  std::vector<std::uint32_t> input(RandomKernel::input_size);
  std::mt19937 numbers(1);
  for (std::uint32_t& value : input) {
    value = numbers();
    value >>= numbers() % 32;
  }
  const auto output = context.upload(std::vector<std::uint32_t>(random.output_size));
  const auto totals = context.upload(std::vector<std::uint32_t>(RandomKernel::totals_size));

  const Kernel kernel = context.compile(Source(random.source, "random.cl"), {.extra_flags = {"-w"}});
  EXPECT_EQ(kernel.log().find("unvectorized"), std::string::npos) << kernel.log();
  const Queue queue = context.default_queue();
  queue.launch(kernel, random.launch, output, totals, context.upload(input), random.first, random.second);
  std::vector<std::uint32_t> results = queue.read(output);
  for (const std::uint32_t total : queue.read(totals)) results.push_back(total);
  return results;
}

Context cpu_with(std::vector<SettingOverride> settings) {
  settings.push_back({"backends.cpu.threads", "1"});
  return Engine(isolated_options(std::move(settings))).context("cpu");
}

class RandomKernels : public testing::TestWithParam<std::uint32_t> {};

TEST_P(RandomKernels, AgreeEverywhere) {
  std::uint32_t first = 0;
  std::uint32_t count = 200;
  if (const char* seeds = std::getenv("TENON_RANDOM_KERNELS")) {
    ASSERT_EQ(std::sscanf(seeds, "%u,%u", &first, &count), 2);
  }

  const Context unvectorized = cpu_with({{"backends.cpu.vectorize", "false"}});
  const std::vector<std::pair<const char*, Context>> others{
      {"general code", cpu_with({{"backends.cpu.specialize", "never"}})},
      {"specialized code", cpu_with({{"backends.cpu.specialize", "always"}})},
      {"PoCL", Engine(isolated_options()).context("opencl:cpu")}};
  for (std::uint32_t seed = first + GetParam(); seed < first + count; seed += shards) {
    const RandomKernel kernel = random_kernel(seed);
    SCOPED_TRACE("seed " + std::to_string(seed));
    const std::vector<std::uint32_t> expected = run(unvectorized, kernel);
    for (const auto& [name, context] : others) {
      EXPECT_TRUE(run(context, kernel) == expected) << name << " differs for seed " << seed << ":\n" << kernel.source;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomKernels, testing::Range(0U, shards));

}  // namespace
}  // namespace tenon::test
