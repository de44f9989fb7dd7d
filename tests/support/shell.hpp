// Runs the built programs as a user would.
#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace tenon::test {

struct Result {
  int status = 0;  ///< 128 plus the signal, if one ended the program.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Result& result);

/// Passes if the program exited with `status`, printed no result, and gave a message with every one of `parts`.
testing::AssertionResult refused(const Result& result, int status, const std::vector<std::string>& parts);

/// A scratch working folder, with a cache of its own and no configuration of the user's.
class Shell {
 public:
  Shell();

  /// `program` is relative to the build tree.
  [[nodiscard]] Result start(const std::string& program, std::vector<std::string> words = {}) const;
  /// Splits `line` at spaces, and adds `more` as they are.
  [[nodiscard]] Result tenon(const std::string& line, const std::vector<std::string>& more = {}) const;

  void write(const std::string& name, const std::string& content) const { folder_.write(name, content); }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }
  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  /// The names in the working folder, sorted.
  [[nodiscard]] std::vector<std::string> files() const;

  std::map<std::string, std::string> variables;
  std::string out_file;  ///< Where a stream goes instead of into the Result.
  std::string err_file;

 private:
  TemporaryDirectory folder_;
  TemporaryDirectory home_;
};

}  // namespace tenon::test
