#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Argument;
}

namespace tenon::compiler {

/// The work-items that run in lockstep: `rows` along y, each of `columns` vectors of `lanes` along x. Each vector is
/// one *part*. Several parts hide latency, and share what does not depend on the column or the row.
struct Tile {
  unsigned lanes = 1;
  unsigned columns = 1;
  unsigned rows = 1;

  [[nodiscard]] unsigned width() const { return lanes * columns; }
  [[nodiscard]] unsigned parts() const { return columns * rows; }
  [[nodiscard]] unsigned items() const { return width() * rows; }
  bool operator==(const Tile&) const = default;
};

/// The parameters that tell work-items apart. The vectorized function receives those of the tile's first work-item.
struct Seeds {
  /// One more in each lane, and never wrapping around. With each, how many of its low bits are zero in the first lane.
  llvm::SmallVector<std::pair<const llvm::Argument*, unsigned>> along_x;
  llvm::SmallVector<const llvm::Argument*> along_y;  ///< One more in each row.
};

}  // namespace tenon::compiler
