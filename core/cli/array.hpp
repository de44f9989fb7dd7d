// The content of a buffer before a run: a list, a pattern or a .npy file.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "layout.hpp"
#include "npy.hpp"

namespace tenon::cli {

/// What a parameter asks of its elements.
struct ElementNeeds {
  std::optional<Layout> layout;  ///< Unset where only a file can tell.
  std::size_t size = 0;          ///< 0: any.
};

struct Array {
  Layout layout;
  std::size_t count = 0;
  NpyHeader saved_as;
  /// Writes all `bytes()` bytes, straight into the device's memory where it can be mapped. Call it once.
  std::function<void(std::span<std::byte>)> fill;

  [[nodiscard]] std::size_t bytes() const { return checked_product(count, layout.size); }
};

/// Stretches plain numbers over an element of `size` bytes, and refuses a layout of any other size. 0 takes any.
Layout fitted(const Layout& layout, std::size_t size);

Array zeros_array(const Layout& layout, std::size_t count);
Array iota_array(const Layout& layout, std::size_t count);
/// Equal for equal seeds, on every machine.
Array random_array(const Layout& layout, std::size_t count, std::uint64_t seed);
/// "1,2,3,4", "[1, 2, 3, 4]" or "[[1, 2], [3, 4]]".
Array list_array(const Layout& layout, std::string_view text);
Array file_array(const ElementNeeds& needs, const std::string& path);

/// Gives `write` the pieces of a .npy file that holds `content`, with the type and shape that `array` came with.
void write_npy(const Array& array, std::span<const std::byte> content,
               const std::function<void(std::span<const std::byte>)>& write);

}  // namespace tenon::cli
