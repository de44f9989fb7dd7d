#include "workload.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include "arguments.hpp"
#include "numbers.hpp"

namespace tenon::workloads {

Workload load_workload(const std::filesystem::path& file) {
  Workload workload{.name = file.stem(),
                    .file = file,
                    .held_out = file.parent_path().filename() == "held_out",
                    .source = Source::from_file(file)};
  const std::string line = workload.source.text.substr(0, workload.source.text.find('\n'));
  constexpr std::string_view marker = "// run:";
  const auto start = line.find(marker);
  if (start == std::string::npos) throw std::runtime_error(file.string() + " does not start with '// run:'");
  std::istringstream words(line.substr(start + marker.size()));
  for (std::string word; words >> word;) {
    if (word == "--global" || word == "--local") {
      Range& range = word == "--global" ? workload.global : workload.local;
      words >> word;
      range = cli::parse_range(word);
    } else {
      workload.assignments.push_back(word);
    }
  }
  return workload;
}

std::vector<Workload> load_workloads(const std::filesystem::path& folder, const std::string& extension) {
  std::vector<Workload> workloads;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) workloads.push_back(load_workload(entry.path()));
  }
  std::ranges::sort(workloads, {}, [](const Workload& one) { return std::tie(one.held_out, one.name); });
  return workloads;
}

Values make_inputs(const Workload& workload, const Signature& signature) {
  std::vector<cli::Assignment> assignments(workload.assignments.size());
  std::ranges::transform(workload.assignments, assignments.begin(), cli::Assignment::parse);
  Values values;
  for (const cli::Binding& binding : cli::bind_arguments(signature, Language::opencl_c, assignments)) {
    const Parameter& parameter = signature.parameters[values.size()];
    Value& value = values.emplace_back(Value{parameter.name, parameter.kind, parameter.type});
    if (const auto* array = std::get_if<cli::Array>(&binding)) {
      value.bytes.resize(array->bytes());
      array->fill(value.bytes);
    } else if (const auto& view = std::get<Argument>(binding).view(); parameter.kind == ParameterKind::local) {
      value.local_bytes = view.bytes;
    } else {
      const auto* first = static_cast<const std::byte*>(view.data);
      value.bytes.assign(first, first + view.bytes);
    }
  }
  return values;
}

}  // namespace tenon::workloads
