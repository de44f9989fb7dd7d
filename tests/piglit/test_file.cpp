#include "test_file.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace tenon::piglit {
namespace {

using boost::algorithm::trim_copy;

/// All of a .program_test file, or the comment of a .cl file that opens with "/*!".
std::string description_in(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (path.extension() != ".cl") return text;
  const std::size_t start = text.find("/*!");
  return start == std::string::npos ? "" : text.substr(start + 3, text.find("!*/", start) - start - 3);
}

/// Without comments and empty lines, and with continued lines joined.
std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  bool continues = false;
  for (std::string line; std::getline(stream, line);) {
    line = trim_copy(line.substr(0, line.find('#')));
    if (!continues && line.empty()) continue;
    if (!continues) lines.emplace_back();
    continues = line.ends_with('\\');
    if (continues) line.back() = ' ';
    lines.back() += line;
  }
  return lines;
}

}  // namespace

std::string Section::operator[](const std::string& key) const {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : found->second;
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

TestFile read_test_file(const std::filesystem::path& path) {
  TestFile file;
  Section* section = &file.config;
  for (const std::string& line : lines_of(description_in(path))) {
    if (line == "[config]") continue;
    if (line == "[test]") {
      section = &file.tests.emplace_back(file.config);
      continue;
    }
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) throw std::runtime_error("expected 'key: value', but found: " + line);
    const std::string key = trim_copy(line.substr(0, colon));
    const std::string value = trim_copy(line.substr(colon + 1));
    if (key == "arg_in") {
      section->inputs.push_back(value);
    } else if (key == "arg_out") {
      section->outputs.push_back(value);
    } else {
      section->settings[key] = value;
    }
  }
  const std::string source = file.config["program_source_file"];
  file.source = source.empty() ? path : path.parent_path() / source;
  return file;
}

}  // namespace tenon::piglit
