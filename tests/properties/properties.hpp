// What must hold for any input to each of Tenon's parsers. A seeded test and libFuzzer both drive these.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tenon::properties {

struct Property {
  std::string name;
  /// Returns whether the parser took the input. It throws if the property is broken.
  bool (*check)(const std::string& input);
  std::vector<std::string> samples;  ///< Valid inputs to start from.
};

std::vector<Property> of_the_core();
std::vector<Property> of_the_command();

inline std::vector<Property> all() {
  std::vector<Property> both = of_the_core();
  for (Property& property : of_the_command()) both.push_back(std::move(property));
  return both;
}

inline void require(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error("it is untrue that " + claim);
}

}  // namespace tenon::properties
