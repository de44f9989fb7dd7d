// run: --global 65536 --local 256 totals=zeros:6144 dates=random:2000000 flags=random:2000000 quantities=random:2000000 prices=random:2000000 discounts=random:2000000 rows=2000000 first_date=8000 last_date=48000
// Filters a table by date, and gives each work-group's count, quantity and revenue for each of eight flags.
#define GROUPS 8
#define SUMS 3

__kernel void group_by(__global uint* totals, __global const ushort* dates, __global const uchar* flags,
                       __global const uchar* quantities, __global const ushort* prices, __global const uchar* discounts,
                       uint rows, uint first_date, uint last_date) {
  __local uint shared_sums[GROUPS * SUMS];
  const uint lid = get_local_id(0);
  if (lid < GROUPS * SUMS) shared_sums[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint sums[GROUPS][SUMS] = {{0}};
  for (size_t row = get_global_id(0); row < rows; row += get_global_size(0)) {
    if (dates[row] >= first_date && dates[row] <= last_date) {
      const uint group = flags[row] % GROUPS;
      sums[group][0] += 1;
      sums[group][1] += quantities[row];
      sums[group][2] += prices[row] * (1000u - discounts[row]) / 1000u;
    }
  }
  for (int group = 0; group < GROUPS; ++group)
    for (int k = 0; k < SUMS; ++k) atomic_add(&shared_sums[group * SUMS + k], sums[group][k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < GROUPS * SUMS) totals[get_group_id(0) * GROUPS * SUMS + lid] = shared_sums[lid];
}
