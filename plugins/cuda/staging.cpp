#include "staging.hpp"

#include <algorithm>
#include <tenon/sdk/artifact.hpp>

#include "parallel_copy.hpp"

namespace tenon::cuda {
namespace {

constexpr std::uint64_t large_part = std::uint64_t{8} << 20;
/// More than a processor's caches would keep.
constexpr std::uint64_t uncached_bytes = std::uint64_t{32} << 20;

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

void* Staging::short_stage() {
  if (!small_) small_ = primary_.borrow_pinned(short_bytes);
  return small_.get();
}

void Staging::in_parts(std::uint64_t bytes, const auto& submit) {
  constexpr std::uint64_t short_part = short_bytes / lanes;
  const bool is_short = bytes <= short_bytes;
  if (!is_short && !large_) large_ = primary_.borrow_pinned(lanes * large_part);
  auto* const pinned = static_cast<std::byte*>(is_short ? short_stage() : large_.get());
  const std::uint64_t part = std::min(sdk::round_up(sdk::divide_up(bytes, lanes), short_part), large_part);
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
    // The caller is about to take its memory back.
    for (std::size_t lane = 0; lane < used; ++lane) cu().synchronize_stream.unchecked(streams[lane]);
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
