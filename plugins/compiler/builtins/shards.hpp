// The built-in library is cut into shards by the hash of each function's name. Opening all its 13,000 functions would
// take longer than compiling a small kernel.
//
// The packed library is `shard_count + 1` offsets as uint32_t, then each shard's bitcode.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

namespace tenon::compiler {

inline constexpr unsigned shard_count = 128;

/// Overloads call each other, so they share a shard.
inline unsigned shard_of(llvm::StringRef symbol) {
  if (std::size_t length = 0; symbol.consume_front("_Z") && !symbol.consumeInteger(10, length)) {
    symbol = symbol.take_front(length);
  }
  return llvm::xxh3_64bits(symbol) % shard_count;
}

}  // namespace tenon::compiler
