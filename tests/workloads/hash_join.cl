// run: --global 65536 --local 256 matches=zeros:1048576 build_keys=random:262144 probe_keys=random:1048576 build_rows=1024 probe_rows=4096 key_mask=4095
// Joins one partition of two tables in each work-group, through a hash table in local memory with linear probing.
// Gives the number of partners of each probing row.
#define TABLE_BITS 11
#define TABLE_SIZE (1 << TABLE_BITS)
#define EMPTY 0xffffffffu

uint slot_of(uint key) {
  key ^= key >> 16;
  key *= 0x85ebca6bu;
  key ^= key >> 13;
  return (key * 0xc2b2ae35u) >> (32 - TABLE_BITS);
}

__kernel void hash_join(__global uint* matches, __global const uint* build_keys, __global const uint* probe_keys,
                        int build_rows, int probe_rows, uint key_mask) {
  __local uint table[TABLE_SIZE];
  const int lid = get_local_id(0), threads = get_local_size(0), partition = get_group_id(0);
  for (int i = lid; i < TABLE_SIZE; i += threads) table[i] = EMPTY;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = lid; i < build_rows; i += threads) {
    const uint key = build_keys[partition * build_rows + i] & key_mask;
    uint slot = slot_of(key);
    while (atomic_cmpxchg(&table[slot], EMPTY, key) != EMPTY) slot = (slot + 1) & (TABLE_SIZE - 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = lid; i < probe_rows; i += threads) {
    const uint key = probe_keys[partition * probe_rows + i] & key_mask;
    uint found = 0;
    for (uint slot = slot_of(key); table[slot] != EMPTY; slot = (slot + 1) & (TABLE_SIZE - 1)) {
      if (table[slot] == key) found++;
    }
    matches[partition * probe_rows + i] = found;
  }
}
