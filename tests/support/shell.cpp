#include "support/shell.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <system_error>

namespace tenon::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!entry.starts_with("TENON_") && !variables.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  return stream << "status " << result.status << "\nout: " << result.out << "\nerr: " << result.err;
}

testing::AssertionResult refused(const Result& result, int status, const std::vector<std::string>& parts) {
  const auto is_told = [&](const std::string& part) { return result.err.contains(part); };
  return testing::AssertionResult(result.status == status && result.out.empty() && std::ranges::all_of(parts, is_told))
         << result;
}

Shell::Shell() {
  variables["XDG_CONFIG_HOME"] = home_.path() / "config";
  variables["XDG_CACHE_HOME"] = home_.path() / "cache";
  variables["POCL_CACHE_DIR"] = build_path("tests/pocl-cache");
  if (const char* processor = std::getenv("TENON_TEST_PROCESSOR"))
    home_.write("config/tenon/tenon.yaml", std::string("backends: {cpu: {processor: ") + processor + "}}");
}

Result Shell::start(const std::string& program, std::vector<std::string> words) const {
  const std::string out = home_.write("out", "");
  const std::string err = home_.write("err", "");
  words.insert(words.begin(), build_path(program));
  std::vector<std::string> environment = environment_with(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder_.path().c_str());
  posix_spawn_file_actions_addopen(&actions, 1, (out_file.empty() ? out : out_file).c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, (err_file.empty() ? err : err_file).c_str(), O_WRONLY | O_NOCTTY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0].c_str(), &actions, nullptr, pointers_to(words).data(),
                                pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Result Shell::tenon(const std::string& line, const std::vector<std::string>& more) const {
  std::istringstream stream(line);
  std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  words.insert(words.end(), more.begin(), more.end());
  return start("bin/tenon", words);
}

std::vector<std::string> Shell::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace tenon::test
