#include "workers.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>
#include <tenon/engine.hpp>
#include <tenon/error.hpp>

namespace tenon::piglit {
namespace {

constexpr unsigned seconds_per_file = 240;

/// A file's place in memory that all processes share.
struct Slot {
  void finish(const Result& result) {
    verdict = result.verdict;
    result.reason.copy(reason.data(), reason.size() - 1);
    is_finished = true;
  }

  std::atomic<pid_t> owner;
  bool is_finished;
  Verdict verdict;
  std::array<char, 2000> reason;
};

/// Stays for many files, since opening a GPU takes longer than most tests.
void work(const std::vector<std::filesystem::path>& files, const std::string& device, std::span<Slot> slots) {
  const Engine engine;
  const Context context = engine.context(device);
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (pid_t nobody = 0; !slots[index].owner.compare_exchange_strong(nobody, getpid())) continue;
    alarm(seconds_per_file);
    try {
      slots[index].finish(run_file(context, files[index]));
    } catch (const DeviceLost& error) {
      slots[index].finish({Verdict::failed, error.what()});
      return;
    }
  }
}

void start_worker(const std::vector<std::filesystem::path>& files, const std::string& device, std::span<Slot> slots) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (child > 0) return;
  try {
    work(files, device, slots);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  _exit(0);
}

std::string cause_of_death(int status) {
  if (!WIFSIGNALED(status)) return "crashed: exit status " + std::to_string(WEXITSTATUS(status));
  return WTERMSIG(status) == SIGALRM ? "timed out" : std::string("crashed: ") + strsignal(WTERMSIG(status));
}

}  // namespace

std::vector<Result> run_in_workers(const std::vector<std::filesystem::path>& files, const std::string& device,
                                   unsigned workers) {
  void* memory = mmap(nullptr, files.size() * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot share memory");
  const std::span slots(static_cast<Slot*>(memory), files.size());

  for (unsigned count = 0; count < workers; ++count) start_worker(files, device, slots);
  int status = 0;
  for (pid_t ended = wait(&status); ended > 0; ended = wait(&status)) {
    bool has_worked = false;
    for (Slot& slot : slots) {
      if (slot.owner != ended) continue;
      has_worked = true;
      if (!slot.is_finished) slot.finish({Verdict::failed, cause_of_death(status)});
    }
    if (has_worked && slots.back().owner == 0) start_worker(files, device, slots);
  }

  std::vector<Result> results;
  for (const Slot& slot : slots) {
    if (!slot.is_finished) throw std::runtime_error("no worker could open the device '" + device + "'");
    results.push_back({slot.verdict, slot.reason.data()});
  }
  return results;
}

}  // namespace tenon::piglit
