// What checked mode costs, beside the same code unvectorized.
#include "suites.hpp"
#include "support/support.hpp"

namespace tenon::bench {

void time_checked_mode(Session& session) {
  const Context context = Engine(test::isolated_options({{"backends.cpu.vectorize", "false"}})).context("cpu");
  session.add_by_kind({"cpu: microseconds in checked mode", {"checked", "unvectorized"}}, ".cl",
                      [&](const workloads::Workload& workload) {
                        workloads::TenonRunner checked(context, {.checked = true});
                        workloads::TenonRunner plain(context);
                        checked.build(workload);
                        plain.build(workload);
                        return race(Problem(workload, plain.signature()), {&checked, &plain}, session.seconds);
                      });
}

}  // namespace tenon::bench
