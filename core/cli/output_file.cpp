#include "output_file.hpp"

#include <random>

#include "platform.hpp"
#include "support.hpp"

namespace tenon::cli {
namespace fs = std::filesystem;

OutputFile::OutputFile(std::string name) : name_(std::move(name)), target_(fs::absolute(to_path(name_))) {
  std::error_code ignored;
  const fs::file_status existing = fs::status(target_, ignored);
  replaces_ = fs::is_regular_file(existing);
  if (replaces_) {
    // Renaming would get past a file's write protection, and would replace a link instead of what it points to.
    require(std::ofstream(target_, std::ios::app).good());
    target_ = fs::canonical(target_);
  }
  draft_ = target_;
  if (replaces_ || existing.type() == fs::file_type::not_found) {
    std::random_device random;
    draft_.replace_filename(std::format(".tenon-{:08x}{:08x}.part", random(), random()));
    platform::remove_on_signal(draft_);
  }
  stream_.open(draft_, std::ios::binary);
  require(stream_.good());
  if (replaces_) fs::permissions(draft_, existing.permissions(), ignored);
}

OutputFile::~OutputFile() {
  stream_.close();
  if (std::error_code ignored; draft_ != target_) fs::remove(draft_, ignored);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  stream_.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  require(stream_.good());
}

void OutputFile::finish() {
  stream_.close();
  require(stream_.good() && (!replaces_ || platform::flush_to_disk(draft_)));
}

void OutputFile::commit() {
  std::error_code error;
  if (draft_ != target_) fs::rename(draft_, target_, error);
  if (error) fail("cannot write {}: {}", name_, error.message());
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) fail("cannot write {}: {}", name_, last_system_error());
}

}  // namespace tenon::cli
