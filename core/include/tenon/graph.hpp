// Commands recorded once and replayed many times.
#pragma once

#include <cstddef>
#include <string_view>
#include <tenon/argument.hpp>
#include <tenon/handle.hpp>

namespace tenon {

/// Made by Queue::record. It keeps its kernels and buffers alive.
class TENON_API Graph : public Handle<detail::GraphState> {
 public:
  [[nodiscard]] std::size_t launch_count() const;
  /// Whether the backend replays it as one command of its own.
  [[nodiscard]] bool is_native() const;

  /// Changes an argument for later replays. `launch` counts the recorded launches from 0.
  void set_argument(std::size_t launch, std::size_t position, const Argument& argument) const;
  void set_argument(std::size_t launch, std::string_view parameter, const Argument& argument) const;
};

}  // namespace tenon
