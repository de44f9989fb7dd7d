#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.cuh"

namespace cg = cooperative_groups;

__device__ int sum_in(cg::thread_group group, int* room, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    room[rank] = value;
    group.sync();
    value += room[rank ^ half];
    group.sync();
  }
  return value;
}

TEST(works_in_blocks_and_grids) {
  __shared__ int room[block_threads];
  const cg::thread_block block = cg::this_thread_block();
  const cg::grid_group grid = cg::this_grid();
  const int id = block.thread_rank();
  CHECK(id == thread_in_block() && block.size() == 64 && block.group_index().y == blockIdx.y);
  CHECK(grid.thread_rank() == thread_in_grid() && grid.size() == grid_threads && grid.num_blocks() == 6);
  CHECK(sum_in(block, room, id) == 2016);
  CHECK(sum_in(cg::tiled_partition<16>(block), room + id / 16 * 16, id % 16) == 120);
  cg::sync(block);
  CHECK(sum_in(cg::tiled_partition(block, 8), room + id / 8 * 8, 1) == 8);
  block.sync();
  cg::memcpy_async(block, room, &report->one, 2 * sizeof(int));
  cg::wait(block);
  CHECK(room[0] == 1 && room[1] == 0);
}

struct Best {
  float value;
  int index;
};

TEST(works_in_tiles) {
  const int id = thread_in_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto tile = cg::tiled_partition<8>(warp);
  const int rank = tile.thread_rank();
  CHECK(warp.meta_group_rank() == id / 32 && warp.meta_group_size() == 2);
  CHECK(rank == id % 8 && tile.size() == 8 && tile.meta_group_rank() == id % 32 / 8 && tile.meta_group_size() == 4);
  CHECK(tile.shfl(id, 2) == id - rank + 2 && tile.shfl_xor(id, 1) == (id ^ 1));
  CHECK(tile.shfl_up(id, 2) == (rank < 2 ? id : id - 2) && tile.shfl_down(id, 2) == (rank > 5 ? id : id + 2));
  CHECK(tile.ballot(rank % 2) == 0xaa && tile.any(id == 9) == (id / 8 == 1) && tile.all(id != 9) == (id / 8 != 1));
  CHECK(tile.match_any(rank / 4) == (rank < 4 ? 0x0f : 0xf0));
  CHECK(cg::reduce(warp, 0.5f, cg::plus<float>()) == 16 && cg::reduce(tile, id, cg::greater<int>()) == (id | 7));
  CHECK(cg::reduce(tile, id, cg::less<int>()) == id - rank && cg::reduce(tile, 1 << rank, cg::bit_or<int>()) == 255);
  CHECK(cg::inclusive_scan(tile, 2) == 2 * rank + 2 && cg::exclusive_scan(warp, 3, cg::plus<int>()) == id % 32 * 3);
  const auto better = [](Best a, Best b) { return a.value > b.value ? a : b; };
  CHECK(cg::reduce(warp, Best{-fabsf(id % 32 - 11.25f), id}, better).index == id / 32 * 32 + 11);
}

TEST(works_in_scattered_groups) {
  const int lane = lane_in_warp();
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group thirds = cg::labeled_partition(warp, lane % 3);
  const int count = lane % 3 == 2 ? 10 : 11;
  CHECK(thirds.size() == count && thirds.thread_rank() == lane / 3 && thirds.shfl(lane, 2) == 6 + lane % 3);
  CHECK(cg::reduce(thirds, 2, cg::plus<int>()) == 2 * count && cg::exclusive_scan(thirds, 1) == lane / 3);
  CHECK(thirds.ballot(lane < 6) == 3 && cg::tiled_partition(thirds, 4).thread_rank() == lane / 3 % 4);
  CHECK(cg::binary_partition(warp, lane < 5).size() == (lane < 5 ? 5 : 27));
  CHECK(cg::labeled_partition(warp, lane < 5).meta_group_rank() == (lane < 5));
  CHECK(cg::binary_partition(warp, true).shfl(lane, lane + 1) == (lane + 1) % 32);
  CHECK(thirds.shfl_down(lane, 1) == (lane < 29 ? lane + 3 : lane));
  if (lane % 2 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    const int start = cg::invoke_one_broadcast(active, [&] { return atomicAdd(report->scratch, active.size()); });
    const int ticket = start + active.thread_rank();
    CHECK(ticket < grid_threads / 2 &&
          (atomicOr(&report->scratch[1 + ticket / 32], 1 << ticket % 32) >> ticket % 32 & 1) == 0);
  }
}
