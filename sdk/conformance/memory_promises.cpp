// Allocating and copying.
#include "promise.hpp"

namespace tenon::conformance {
namespace {

TENON_PROMISE(Memory, Alignment, "memory is never zero, and an address is a multiple of 128") {
  const bool is_address = devices.device_extension(device, TENON_EXTENSION_VIEWS) == nullptr;
  for (const std::uint64_t bytes : {1, 3, 24, 100, 129, 4097, 65'537}) {
    const tenon_memory memory = allocate(bytes).handle;
    EXPECT_NE(memory, 0U);
    EXPECT_TRUE(!is_address || memory % 128 == 0) << bytes << " bytes are at " << memory;
  }
}

TENON_PROMISE(Memory, RoundTrip, "each allocation keeps what was written to it, whatever kernels may do") {
  std::vector<Memory> all;
  for (const std::uint32_t access : {1, 2, 3}) {
    for (const std::size_t count : {1, 33, 10'007}) {
      const Memory& memory = all.emplace_back(allocate(4 * count, nullptr, access));
      write(queue, memory, ascending(count, static_cast<int>(all.size())));
    }
  }
  for (int first = 0; const Memory& memory : all)
    EXPECT_TRUE(same(download(memory), ascending(memory.bytes / 4, ++first)));
}

TENON_PROMISE(Memory, WriteRange, "a write changes exactly the bytes at its offset") {
  const Memory x = upload({0, 0, 0});
  check(contexts.queue_write(queue, x.handle, 3, keep({0x04030201}).data(), 3));
  EXPECT_TRUE(same(download(x), {0x01000000, 0x0302, 0}));
}

TENON_PROMISE(Memory, ReadRange, "a read gives exactly the bytes at its offset") {
  const Memory x = upload({0x04030201, 0x08070605});
  Ints& found = keep({0, 0});
  check(contexts.queue_read(queue, found.data(), x.handle, 1, 5));
  finish(queue);
  EXPECT_TRUE(same(found, {0x05040302, 0x06}));
}

TENON_PROMISE(Memory, CopyRange, "a copy follows both offsets, within one allocation too") {
  const Memory from = upload({0x04030201, 0x08070605});
  const Memory to = upload({0, 0, 0});
  check(contexts.queue_copy(queue, to.handle, 2, from.handle, 3, 3));
  check(contexts.queue_copy(queue, to.handle, 8, to.handle, 3, 2));
  EXPECT_TRUE(same(download(to), {0x05040000, 0x06, 0x0605}));
}

TENON_PROMISE(Errors, OutOfMemory, "an allocation that cannot be is TENON_OUT_OF_MEMORY, with its output left alone") {
  tenon_memory memory = 7;
  EXPECT_EQ(code_of(contexts.memory_allocate(context, std::uint64_t{1} << 60, 3, &memory)), TENON_OUT_OF_MEMORY);
  EXPECT_EQ(memory, 7U);
  EXPECT_TRUE(same(download(upload({1})), {1}));
}

TENON_PROMISE(Lifetimes, FreedMemory, "freed memory can be allocated again") {
  // Never touched, so a host gives it no pages.
  const std::uint64_t bytes = std::min(info.memory_bytes / 32, info.max_allocation_bytes - 1);
  if (bytes == 0) throw NotClaimed("the device does not report its memory");
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (std::uint64_t total = 0; total <= info.memory_bytes; total += bytes) {
    if (std::chrono::steady_clock::now() > deadline)
      throw NotClaimed("going through the device's memory takes too long");
    tenon_memory memory = 0;
    check(contexts.memory_allocate(context, bytes, 3, &memory));
    contexts.memory_free(context, memory, bytes);
  }
}

}  // namespace
}  // namespace tenon::conformance
