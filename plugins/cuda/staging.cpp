#include "staging.hpp"

#include <algorithm>
#include <tenon/sdk/artifact.hpp>

#include "parallel_copy.hpp"

namespace tenon::cuda {
namespace {

constexpr std::uint64_t short_part = std::uint64_t{512} << 10;
constexpr std::uint64_t large_part = std::uint64_t{8} << 20;
/// More than a processor's caches would keep.
constexpr std::uint64_t uncached_bytes = std::uint64_t{32} << 20;

std::uint64_t part_of(std::uint64_t bytes, std::size_t parts) {
  return std::min(sdk::round_up(sdk::divide_up(bytes, parts), short_part), large_part);
}

void copy_on_host(CUstream stream, void* to, const void* from, std::uint64_t bytes, bool past_caches) {
  struct Copy {
    void* to;
    const void* from;
    std::uint64_t bytes;
    bool past_caches;
  };
  const CUhostFn run = [](void* user) {
    const std::unique_ptr<Copy> copy(static_cast<Copy*>(user));
    parallel_copy(copy->to, copy->from, copy->bytes, copy->past_caches);
  };
  auto copy = std::make_unique<Copy>(Copy{to, from, bytes, past_caches});
  cu().launch_on_host(stream, run, copy.get());
  std::ignore = copy.release();
}

}  // namespace

std::byte* Staging::stage(std::uint64_t bytes) {
  const bool is_short = bytes <= lanes * short_part;
  std::shared_ptr<void>& memory = is_short ? small_ : large_;
  if (!memory) memory = primary_.borrow_pinned(lanes * (is_short ? short_part : large_part));
  return static_cast<std::byte*>(memory.get());
}

// NOLINTNEXTLINE(bugprone-exception-escape): a context exists, so the driver is loaded.
void Staging::settle() const noexcept {
  cu().synchronize_stream.unchecked(stream_);
  for (const StreamHandle& helper : helpers_) {
    if (helper) cu().synchronize_stream.unchecked(helper.get());
  }
}

void Staging::write_at_once(CUdeviceptr to, const void* from, std::uint64_t bytes) try {
  std::byte* const pinned = stage(bytes);
  for (std::uint64_t done = 0, part = part_of(bytes, lanes); done < bytes; done += part) {
    const std::uint64_t size = std::min(part, bytes - done);
    parallel_copy(pinned + done, static_cast<const std::byte*>(from) + done, size, true);
    cu().write(to + done, pinned + done, size, stream_);
  }
} catch (...) {
  settle();
  throw;
}

void Staging::read_at_once(void* to, CUdeviceptr from, std::uint64_t bytes) try {
  std::byte* const pinned = stage(bytes);
  const std::uint64_t part = part_of(bytes, lanes);
  for (std::uint64_t done = 0; done < bytes; done += part) {
    cu().read(pinned + done, from + done, std::min(part, bytes - done), stream_);
    if (done + part >= bytes) break;
    EventHandle& arrival = arrivals_.at(done / part);
    if (!arrival) arrival = create<EventHandle>(primary_.context, cu().create_event, CU_EVENT_DISABLE_TIMING);
    cu().record_event(arrival.get(), stream_);
  }
  for (std::uint64_t done = 0; done < bytes; done += part) {
    if (done + part < bytes) {
      cu().synchronize_event(arrivals_.at(done / part).get());
    } else {
      cu().synchronize_stream(stream_);
    }
    parallel_copy(static_cast<std::byte*>(to) + done, pinned + done, std::min(part, bytes - done), false);
  }
} catch (...) {
  settle();
  throw;
}

void Staging::in_parts(std::uint64_t bytes, const auto& submit) {
  std::byte* const pinned = stage(bytes);
  const std::uint64_t part = part_of(bytes, lanes);
  const std::size_t used = std::min<std::uint64_t>(lanes, sdk::divide_up(bytes, part));

  const auto follow = [&](CUstream later, CUstream earlier) {
    cu().stream_wait(later, record_event(primary_.context, earlier).get(), 0U);
  };
  std::array<CUstream, lanes> streams{stream_};
  for (std::size_t lane = 1; lane < used; ++lane) {
    StreamHandle& helper = helpers_[lane - 1];
    if (!helper) helper = create<StreamHandle>(primary_.context, cu().create_stream, CU_STREAM_NON_BLOCKING, 0);
    follow(streams[lane] = helper.get(), stream_);
  }
  try {
    for (std::uint64_t done = 0; done < bytes; done += part) {
      const std::size_t lane = done / part % lanes;
      submit(streams[lane], pinned + (lane * part), done, std::min(part, bytes - done));
    }
    for (std::size_t lane = 1; lane < used; ++lane) follow(stream_, streams[lane]);
  } catch (...) {
    settle();
    throw;
  }
}

void Staging::write(CUdeviceptr to, const void* from, std::uint64_t bytes) {
  in_parts(bytes, [&](CUstream stream, void* pinned, std::uint64_t offset, std::uint64_t size) {
    copy_on_host(stream, pinned, static_cast<const std::byte*>(from) + offset, size, true);
    cu().write(to + offset, pinned, size, stream);
  });
}

void Staging::read(void* to, CUdeviceptr from, std::uint64_t bytes) {
  in_parts(bytes, [&](CUstream stream, void* pinned, std::uint64_t offset, std::uint64_t size) {
    cu().read(pinned, from + offset, size, stream);
    copy_on_host(stream, static_cast<std::byte*>(to) + offset, pinned, size, bytes >= uncached_bytes);
  });
}

}  // namespace tenon::cuda
