// Every kernel here runs unmodified on every backend that takes its language, and matches its reference.
#include <gmock/gmock.h>

#include "check.hpp"
#include "runner.hpp"
#include "support/support.hpp"

namespace tenon::workloads {
namespace {

TENON_BACKEND_SUITE(Workloads);
TENON_BACKEND_SUITE_ON(CudaWorkloads, "cuda");
TENON_BACKEND_SUITE_ON(CudaCppWorkloads, "cpu", "cuda");

/// The inputs and the outputs.
std::pair<Values, Values> run(const Context& context, const Workload& workload) {
  TenonRunner runner(context);
  runner.build(workload);
  const Values inputs = make_inputs(workload, runner.signature());
  runner.upload(inputs);
  runner.launch();
  Values outputs = inputs;
  runner.download(outputs);
  return {inputs, outputs};
}

void expect_matches(const Context& context, const std::string& extension) {
  const auto all = load_workloads(test::data_path("workloads"), extension);
  ASSERT_FALSE(all.empty());
  for (const Workload& workload : all) {
    const auto [inputs, outputs] = run(context, workload);
    const Expected expected = compute_reference(workload, inputs);
    EXPECT_EQ(find_mismatch(inputs, outputs, expected), "") << workload.name;
    EXPECT_THAT(find_mismatch(inputs, inputs, expected), testing::HasSubstr("values differ")) << workload.name;
  }
}

TEST_P(Workloads, MatchTheirReferences) { expect_matches(context, ".cl"); }

TEST_P(CudaWorkloads, GiveTheSameBitsWhenSpecialized) {
  const Engine eager(test::isolated_options({{"backends.cuda.specialize", "always"}}));
  for (const Workload& workload : load_workloads(test::data_path("workloads"), ".cl")) {
    EXPECT_TRUE(std::ranges::equal(run(eager.context(selector), workload).second, run(context, workload).second, {},
                                   &Value::bytes, &Value::bytes))
        << workload.name;
  }
}

TEST_P(CudaCppWorkloads, MatchTheirReferences) { expect_matches(context, ".cu"); }

}  // namespace
}  // namespace tenon::workloads
