// Pitched copies for drivers that count a slice's pitch in whole rows.
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>

namespace tenon::sdk {

/// Calls `submit` with one or more copies that add up to `copy`. In each, a slice pitch is a multiple of the row pitch.
template <class Submit>
void for_each_box(const tenon_pitched_copy& copy, const Submit& submit) {
  if (copy.slices > 1 && copy.to.slice_pitch % copy.to.row_pitch == 0 &&
      copy.from.slice_pitch % copy.from.row_pitch == 0) {
    submit(copy);
    return;
  }
  tenon_pitched_copy slice = copy;
  slice.slices = 1;
  slice.to.slice_pitch = copy.to.row_pitch * copy.rows;
  slice.from.slice_pitch = copy.from.row_pitch * copy.rows;
  for (std::uint64_t index = 0; index < copy.slices; ++index) {
    submit(slice);
    slice.to.offset += copy.to.slice_pitch;
    slice.from.offset += copy.from.slice_pitch;
  }
}

}  // namespace tenon::sdk
