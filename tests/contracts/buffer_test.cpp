// Buffers: transfers, views, mapping, pooling and host memory.
#include "common.hpp"
#include "stall.hpp"

namespace tenon::test {
namespace {

TENON_BACKEND_SUITE(BufferContract);

TEST_P(BufferContract, BlockingTransfersAreDoneWithHostMemoryOnReturn) {
  Ints host = ascending(3 << 20);
  const auto x = context.allocate<int>(host.size());
  EXPECT_TRUE(queue.write(x, host).is_complete());
  std::ranges::fill(host, 0);
  EXPECT_TRUE(queue.read(host, x).is_complete());
  EXPECT_TRUE(host == ascending(host.size()));

  const Ints few{7, 8};
  Ints back(4);
  queue.write_async(x.view(1, 2), few);
  queue.read_async(back, x.view(0, 4)).wait();
  EXPECT_THAT(back, ElementsAre(0, 7, 8, 3));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"host memory has 8"}, [&] { queue.write(x, few); }));
}

TEST_P(BufferContract, ViewsShareMemoryAndOutliveTheWhole) {
  const Kernel add = compile(add_source);
  auto whole = context.upload(Ints(4096));
  const auto part = whole.view(1024, 2048).view(1024, 2);
  queue.launch(add, {.global = 2}, part, 5);
  EXPECT_THAT(queue.read(whole.view(2047, 4)), ElementsAre(0, 5, 5, 0));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"does not fit"}, [&] { (void)whole.view(4095, 2); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"does not fit"}, [&] { (void)whole.view(2, SIZE_MAX); }));
  whole = {};
  queue.fill(context.allocate<int>(4096), -1);
  EXPECT_THAT(queue.read(part.as<std::uint64_t>()), ElementsAre(0x500000005));
}

TEST_P(BufferContract, FillsAndCopiesAnyRange) {
  using Triple = std::array<std::uint8_t, 3>;
  const auto bytes = context.upload(std::vector<std::uint8_t>(17));
  queue.fill(bytes.view(1, 15).as<Triple>(), {1, 2, 3});
  queue.copy(bytes.view(0, 2), bytes.view(14, 2));
  EXPECT_THAT(queue.read(bytes), ElementsAre(2, 3, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 0));
  EXPECT_TRUE(
      throws(ErrorKind::invalid_argument, {"overlap"}, [&] { queue.copy(bytes.view(0, 4), bytes.view(3, 4)); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"holds float", "holds int"},
                     [&] { queue.copy(context.allocate<float>(1), context.allocate<int>(1)); }));
}

TEST_P(BufferContract, CopiesABoxBetweenPitches) {
  const auto cube = context.upload(ascending(64));
  const auto box = context.upload(Ints(12, -1));
  const Pitch inside{.origin = {1, 2, 1}, .row = 4, .slice = 16};
  queue.copy(box, {.origin = {1, 0, 0}, .row = 3}, cube, inside, {2, 2, 2});
  EXPECT_THAT(queue.read(box), ElementsAre(-1, 25, 26, -1, 29, 30, -1, 41, 42, -1, 45, 46));
  queue.copy(cube, {.row = 4}, cube, {.origin = {3, 0, 0}, .row = 4}, {1, 2});
  EXPECT_THAT(queue.read(cube.view(0, 6)), ElementsAre(3, 1, 2, 3, 7, 5));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"ends at"}, [&] { queue.copy(box, {}, cube, inside, {1, 1, 4}); }));
}

// The pool rounds no buffer of this size up.
TEST_P(BufferContract, CopiesABoxThatEndsWithItsBuffers) {
  const auto cube = context.upload(ascending(64));
  for (const Range size : {Range{1, 1, 1}, Range{3, 1, 1}, Range{2, 3, 1}, Range{2, 1, 3}, Range{3, 2, 2}}) {
    const auto [width, height, depth] = size.sizes;
    const Pitch corner{.origin = {4 - width, 4 - height, 4 - depth}, .row = 4, .slice = 16};
    const auto copied = context.upload(Ints(64, -1));
    queue.copy(copied, corner, cube, corner, size);
    Ints expected = ascending(64);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      if (at % 4 < 4 - width || at / 4 % 4 < 4 - height || at / 16 < 4 - depth) expected[at] = -1;
    }
    EXPECT_EQ(queue.read(copied), expected);
  }
}

TEST_P(BufferContract, CopiesFromEveryOtherDeviceAfterItsWork) {
  const auto to = context.allocate<int>(5 << 20);
  for (const Device& other : engine.devices()) {
    const Queue source = other.create_context().default_queue();
    const auto from = source.context().allocate<int>(to.size());
    const auto mark = static_cast<int>(source.context().id());
    source.fill(from, mark);
    source.fill(from.view(to.size() - 1, 1), -mark);
    queue.copy_from(to, source, from);
    const Ints arrived = queue.read(to);
    EXPECT_EQ(std::ranges::count(arrived, mark), to.size() - 1) << other.id();
    EXPECT_EQ(arrived.back(), -mark) << other.id();
  }
}

TEST_P(BufferContract, MapsForReadingAndWriting) {
  const auto x = context.allocate<int>(4);
  queue.fill(x, 1);
  auto mapped = queue.map(x.view(1, 2));
  EXPECT_THAT(mapped, ElementsAre(1, 1));
  mapped[1] = 2;
  queue.unmap(mapped);
  EXPECT_TRUE(mapped.empty());
  queue.map(x.view(3, 1), Access::write)[0] = 3;
  EXPECT_THAT(queue.map(x, Access::read), ElementsAre(1, 1, 2, 3));
}

TEST_P(BufferContract, AccessFlagsBindKernelsButNotTheHost) {
  const Kernel axpy = compile(axpy_source);
  const auto input = context.upload(Floats{3}, {.access = Access::read});
  const auto output = context.upload(Floats{0}, {.access = Access::write});
  const auto y = context.upload(Floats{1});
  queue.launch(axpy, {.global = 1}, y, input, 2, 1);
  queue.copy(output, y);
  EXPECT_THAT(queue.read(output), ElementsAre(7));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'y'", "only read"},
                     [&] { queue.launch(axpy, {.global = 1}, input, y, 2, 1); }));
  EXPECT_TRUE(throws(ErrorKind::invalid_argument, {"'x'", "only write"},
                     [&] { queue.launch(axpy, {.global = 1}, y, output, 2, 1); }));
}

TEST_P(BufferContract, ThePoolReusesMemoryOnlyOnceItsCommandsHaveFinished) {
  auto x = context.allocate<int>(1 << 18);
  const NativeHandle address = x.native();
  Stall stall(queue);
  queue.fill(x, 1);
  x = {};
  const auto meanwhile = context.allocate<int>(1 << 18);
  EXPECT_NE(meanwhile.native(), address);
  EXPECT_EQ(context.memory_usage().used_bytes, 2 << 20);
  stall.release();
  context.synchronize();
  EXPECT_EQ(context.memory_usage().pooled_bytes, 1 << 20);
  EXPECT_EQ(context.allocate<float>(1 << 18).native(), address);
  context.trim();
  EXPECT_EQ(context.memory_usage().pooled_bytes, 0);
}

TENON_BACKEND_SUITE_ON(ZeroCopy, "cpu", "cuda");

TEST_P(ZeroCopy, KernelsWorkOnHostMemoryInPlace) {
  const Kernel add = compile(add_source);
  const auto x = context.upload(Ints{1, 2}, {.placement = Placement::host});
  queue.launch(add, {.global = 2}, x, 10).wait();
  EXPECT_THAT(std::span(x.native().as<const int*>(), 2), ElementsAre(11, 12));

  auto pinned = context.allocate_pinned<int>(1);
  pinned[0] = 1;
  const std::weak_ptr<void> lent = pinned.owner();
  auto imported = context.import_buffer<int>(pinned.data(), 1, pinned.owner());
  queue.launch(add, {.global = 1}, imported, 10).wait();
  EXPECT_EQ(pinned[0], 11);
  pinned = {};
  EXPECT_FALSE(lent.expired());
  imported = {};
  EXPECT_TRUE(lent.expired());
}

TENON_BACKEND_SUITE_ON(LargeBuffer, "cpu", "cuda", "opencl_gpu");

TEST_P(LargeBuffer, TransfersReachPastFourGibibytes) {
  constexpr std::size_t far = (1ULL << 30) + 1024;
  const auto x = context.allocate<int>(far + 4);
  queue.fill(x.view(1024, 4), -1);
  queue.write(x.view(far, 2), Ints{1, 2});
  queue.fill(x.view(far + 2, 1), 3);
  queue.copy(x.view(far + 3, 1), x.view(far, 1));
  EXPECT_THAT(queue.read(x.view(far, 4)), ElementsAre(1, 2, 3, 1));
  EXPECT_THAT(queue.read(x.view(1024, 4)), Each(-1));
}

}  // namespace
}  // namespace tenon::test
