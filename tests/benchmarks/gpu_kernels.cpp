// Kernels on the cuda backend, beside NVIDIA's own compilers for each language.
#include "bare_cuda.hpp"
#include "bare_opencl.hpp"
#include "suites.hpp"

namespace tenon::bench {
namespace {

void time_on_cuda(Session& session, const std::string& language, const std::string& extension, const std::string& name,
                  workloads::TenonRunner& tenon, workloads::Runner& peer) {
  session.report.runtimes.emplace_back(name, peer.describe());
  session.add_by_kind({language + " on cuda: microseconds per launch and wait", {"tenon", name}}, extension,
                      [&](const workloads::Workload& workload) {
                        tenon.build(workload);
                        peer.take_turn([&] { peer.build(workload); });
                        return race(Problem(workload, tenon.signature()), {&tenon, &peer}, session.seconds);
                      });
}

}  // namespace

void time_opencl_c_on_cuda(Session& session) {
  workloads::TenonRunner tenon(session.engine.context("cuda"));
  time_on_cuda(session, "OpenCL C", ".cl", "NVIDIA OpenCL", tenon, *open_bare_opencl(DeviceType::gpu));
}

void time_cuda_cpp_on_cuda(Session& session) {
  workloads::TenonRunner tenon(session.engine.context("cuda"));
  BareCuda peer(&tenon);
  time_on_cuda(session, "CUDA C++", ".cu", "NVRTC", tenon, peer);
}

}  // namespace tenon::bench
