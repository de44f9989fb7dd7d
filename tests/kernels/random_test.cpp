// Random kernels give the same results vectorized, unvectorized and on PoCL.
//
// TENON_RANDOM_KERNELS=FIRST,COUNT chooses the seeds, which the shards share out.
#include <cstdlib>
#include <print>
#include <ranges>
#include <sstream>

#include "pocl_oracle.hpp"
#include "random_kernel.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

constexpr std::uint32_t shards = 4;

std::size_t digest_on(const Context& context, const RandomKernel& random) {
  const auto output = context.upload(std::vector<std::uint32_t>(random.output_size));
  const auto totals = context.upload(std::vector<std::uint32_t>(RandomKernel::totals_size));

  const Kernel kernel = context.compile(Source(random.source, "random.cl"), {.extra_flags = {"-w"}});
  EXPECT_FALSE(kernel.log().contains("unvectorized")) << kernel.log();
  const Queue queue = context.default_queue();
  queue.launch(kernel, random.launch, output, totals, context.upload(RandomKernel::input()), random.first,
               random.second);
  return RandomKernel::digest(queue.read(output), queue.read(totals));
}

Context cpu_with(std::vector<SettingOverride> settings) {
  settings.push_back({"backends.cpu.threads", "1"});

  return Engine(isolated_options(std::move(settings))).context("cpu");
}

std::vector<std::uint32_t> seeds_of_shard(std::uint32_t shard) {
  std::uint32_t first = 0;
  std::uint32_t count = 200;
  if (const char* seeds = std::getenv("TENON_RANDOM_KERNELS")) {
    char comma = 0;
    EXPECT_TRUE(std::istringstream(seeds) >> first >> comma >> count) << seeds;
  }
  std::vector<std::uint32_t> seeds;
  for (std::uint32_t seed = first + shard; seed < first + count; seed += shards) seeds.push_back(seed);
  return seeds;
}

class RandomKernels : public testing::TestWithParam<std::uint32_t> {};

/// The unvectorized code's digests, which all other code must give too.
std::vector<std::size_t> agreed_digests(std::span<const std::uint32_t> seeds) {
  const Context unvectorized = cpu_with({{"backends.cpu.vectorize", "false"}});
  const Context general = cpu_with({{"backends.cpu.specialize", "never"}});
  std::vector<Context> specialized;
  // The kernels that can run in bundles fall on the second, and the wide ones on the third.
  for (const char* form : {"0", "1", "0", "2", "3", "4", "5"})
    specialized.push_back(cpu_with({{"backends.cpu.specialize", "always"}, {"backends.cpu.form", form}}));
  std::vector<std::size_t> digests(seeds.size());
  for (const auto& [seed, digest] : std::views::zip(seeds, digests)) {
    const RandomKernel kernel = random_kernel(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + kernel.source);
    EXPECT_NO_THROW({
      digest = digest_on(unvectorized, kernel);
      EXPECT_EQ(digest_on(general, kernel), digest);
      EXPECT_EQ(digest_on(specialized[seed % specialized.size()], kernel), digest);
    });
  }
  return digests;
}

TEST_P(RandomKernels, AgreeEverywhere) {
  const std::vector<std::uint32_t> seeds = seeds_of_shard(GetParam());
  const auto on_pocl = digests_on_pocl(seeds, PoclMethod::loops);
  const std::vector<std::size_t> digests = agreed_digests(seeds);
  const auto unanswered = std::ranges::count(on_pocl, std::optional<std::size_t>());
  std::size_t disputed = 0;
  for (const auto& [seed, digest, answer] : std::views::zip(seeds, digests, on_pocl)) {
    if (answer.value_or(digest) == digest) continue;
    ++disputed;
    // Only a second, different answer shows that the fault is PoCL's.
    EXPECT_NE(digests_on_pocl({&seed, 1}, PoclMethod::continuations).front().value_or(*answer), *answer)
        << "PoCL disagrees on seed " << seed << ":\n"
        << random_kernel(seed).source;
  }
  std::println("{} kernels, of which PoCL could not run {} and got {} wrong", seeds.size(), unanswered, disputed);
  EXPECT_LE(unanswered, (seeds.size() / 5) + 2);
  EXPECT_LE(disputed, (seeds.size() / 100) + 1);
}

INSTANTIATE_TEST_SUITE_P(, RandomKernels, testing::Range(0U, shards));

TENON_BACKEND_SUITE_ON(RandomGpuKernels, "cuda");

TEST_P(RandomGpuKernels, AgreeWithTheCpu) {
  const Context unvectorized = cpu_with({{"backends.cpu.vectorize", "false"}});
  const Context specialized = Engine(isolated_options({{"backends.cuda.specialize", "always"}})).context(selector);
  for (const std::uint32_t seed : seeds_of_shard(0)) {
    const RandomKernel kernel = random_kernel(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + kernel.source);
    const std::size_t expected = digest_on(unvectorized, kernel);
    EXPECT_EQ(digest_on(context, kernel), expected);
    EXPECT_EQ(digest_on(specialized, kernel), expected);
  }
}

}  // namespace
}  // namespace tenon::test
