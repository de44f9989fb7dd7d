#include "runner.hpp"

namespace tenon::workloads {

std::string TenonRunner::describe() const {
  const Device device = queue_.context().device();
  return device.info().name + ", " + device.info().driver;
}

void TenonRunner::build(const Workload& workload) {
  kernel_ = queue_.context().compile(workload.source, compile_);
  options_ = {.global = workload.global, .local = workload.local};
}

void TenonRunner::upload(const Values& values) {
  arguments_.clear();
  buffers_.assign(values.size(), {});
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Value& value = values[index];
    if (value.kind == ParameterKind::buffer) {
      buffers_[index] = queue_.context().upload(value.type, value.bytes);
      arguments_.emplace_back(buffers_[index]);
    } else if (value.kind == ParameterKind::local) {
      arguments_.emplace_back(LocalMemory{value.local_bytes, value.type});
    } else {
      arguments_.push_back(Argument::value(value.type, value.bytes.data()));
    }
  }
  finish();
}

void TenonRunner::download(Values& values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (buffers_[index]) queue_.read_bytes(values[index].bytes, buffers_[index]);
  }
}

}  // namespace tenon::workloads
