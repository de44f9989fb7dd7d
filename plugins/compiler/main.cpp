// The compiler worker: answers the host's compile requests until its input ends or it has idled.

#include <llvm/Support/TargetSelect.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tenon/protocol/wire.hpp>

#include "compile.hpp"

namespace tenon::compiler {
namespace {

constexpr int idle_milliseconds = 20'000;

std::optional<std::string> read_message(std::FILE* input) {
  pollfd ready{.fd = fileno(input), .events = POLLIN};
  std::uint64_t size = 0;
  if (::poll(&ready, 1, idle_milliseconds) <= 0 || std::fread(&size, sizeof size, 1, input) != 1) return std::nullopt;
  std::string message(size, '\0');
  if (std::fread(message.data(), 1, size, input) != size) return std::nullopt;
  return message;
}

bool write_message(std::FILE* output, const std::string& message) {
  const std::string framed = protocol::encode(message);
  return std::fwrite(framed.data(), 1, framed.size(), output) == framed.size() && std::fflush(output) == 0;
}

protocol::Reply answer(std::string_view message) {
  try {
    if (protocol::decode<std::uint32_t>(message) != protocol::version) {
      throw sdk::Error(TENON_UNAVAILABLE, "the compiler is from another release than libtenon; install matching ones");
    }
    const auto request = protocol::decode<protocol::Request>(message);
    return {.artifact = compile(request.source, request.target)};
  } catch (const sdk::Error& error) {
    return {.code = error.code(), .message = error.what()};
  }
}

/// A host that was killed can no longer end a long compile, so the worker looks for it while it is busy.
void end_when_abandoned(int replies) {
  static int watched = 0;
  watched = replies;
  std::signal(SIGVTALRM, [](int) {
    if (pollfd hung_up{.fd = watched}; ::poll(&hung_up, 1, 0) > 0) _exit(1);
  });
  const itimerval period{.it_interval = {.tv_usec = 100'000}, .it_value = {.tv_usec = 100'000}};
  setitimer(ITIMER_VIRTUAL, &period, nullptr);
}

void serve() {
  // Replies get a descriptor of their own, so that nothing that LLVM prints can land among them.
  std::FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  end_when_abandoned(fileno(replies));
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  while (const auto message = read_message(stdin)) {
    if (!write_message(replies, protocol::encode(answer(*message)))) return;
  }
}

}  // namespace
}  // namespace tenon::compiler

int main(int argc, char** argv) try {
  const std::span arguments(argv, argc);
  if (argc == 3 && std::string_view(arguments[1]) == "--memory-limit") {
    const rlim_t bytes = std::stoull(arguments[2]);
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_DATA, &limit);
  } else if (argc != 1) {
    std::fputs("libtenon starts this program; to compile a kernel, use 'tenon run'\n", stderr);
    return 2;
  }
  tenon::compiler::serve();
  return 0;
} catch (const std::bad_alloc&) {
  std::fputs("out of memory\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
