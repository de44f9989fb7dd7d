// The format of piglit's program tests: a [config] section, then a [test] section for each launch.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tenon::piglit {

struct Section {
  /// Empty where the key is absent.
  [[nodiscard]] std::string operator[](const std::string& key) const;

  std::map<std::string, std::string> settings;  ///< A test's include those of [config].
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

struct TestFile {
  Section config;
  std::vector<Section> tests;
  std::filesystem::path source;
};

TestFile read_test_file(const std::filesystem::path& path);

std::vector<std::string> words_of(const std::string& text);

}  // namespace tenon::piglit
