// usage: tenon-fuzz [--PROPERTY [LIBFUZZER OPTION...] [FILE...]]
// Without arguments it lists the properties. With files it checks those, and else it fuzzes from the samples.
#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "conformance/temporary_directory.hpp"
#include "properties.hpp"

namespace {

tenon::properties::Property chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names them.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  static std::vector<char*> arguments(*words, *words + *count);
  for (const auto& property : tenon::properties::all()) {
    if (*count == 1) std::puts(property.name.c_str());
    if (*count > 1 && arguments[1] == "--" + property.name) chosen = property;
  }
  if (chosen.name.empty()) std::exit(*count == 1 ? 0 : (std::fputs("tenon-fuzz: no such property\n", stderr), 2));
  if (arguments.back()[0] != '-') return 0;

  static const tenon::conformance::TemporaryDirectory corpus;
  for (std::size_t index = 0; index < chosen.samples.size(); ++index)
    corpus.write(std::to_string(index), chosen.samples[index]);
  static std::string folder = corpus.path();
  arguments.push_back(folder.data());
  ++*count;
  *words = arguments.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen.check({bytes, bytes + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
