// A kernel as a function from one C++ type to another.
#pragma once

#include <functional>
#include <future>
#include <span>
#include <stop_token>
#include <string>
#include <tenon/engine.hpp>
#include <tenon/error.hpp>
#include <utility>

namespace tenon {

struct KernelDefinition {
  std::string name;  ///< The application's name for it.
  Source source;
  std::string entry;  ///< Empty: the source's only kernel.
  std::optional<Language> language;
};

/// What an input converter makes of an input.
struct Invocation {
  Range global;
  Range local;
  Arguments arguments;
  AnyUnifiedBuffer result;  ///< One of the arguments. The output converter reads it.
};

/// By default the kernel is `k(const In* in, Out* out)`, with an optional element count as a third parameter, and runs
/// once per input element. `In` and `Out` are vectors or single values; a vector `Out` has the input's length.
template <class In, class Out>
class TypedKernel {
 public:
  struct Options {
    CompileOptions compile;  ///< A device named here wins over `prefer_gpu`.
    bool prefer_gpu = true;  ///< Otherwise it prefers the CPU.
    std::function<Invocation(const In&)> input;
    std::function<Out(const AnyUnifiedBuffer&)> output;
  };

  TypedKernel(Engine engine, const KernelDefinition& definition, Options options = Options())
      : engine_(std::move(engine)), name_(definition.name), options_(std::move(options)) {
    if ((!options_.input && !(plain<In> && plain<Out>)) || (!options_.output && !plain<Out>)) {
      throw InvalidArgument(name_ + ": its input or output type has no default converter; give one in the options");
    }
    CompileOptions& compile = options_.compile;
    if (!definition.entry.empty()) compile.entry = definition.entry;
    if (definition.language) compile.language = definition.language;
    if (compile.device.empty()) {
      const auto preferred = options_.prefer_gpu ? engine_.primary_gpu() : engine_.cpu_device();
      compile.device = (preferred ? *preferred : engine_.device()).id();
    }
    kernel_ = engine_.compile(definition.source, compile);
  }

  TypedKernel(Engine engine, std::string name, Source source, Options options = Options())
      : TypedKernel(std::move(engine), KernelDefinition{std::move(name), std::move(source)}, std::move(options)) {}

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const Kernel& kernel() const noexcept { return kernel_; }
  [[nodiscard]] Device device() const { return engine_.device(options_.compile.device); }

  Out operator()(const In& input, const std::stop_token& stop = {}) const {
    if constexpr (plain<In> && plain<Out>) {
      if (!options_.input && !options_.output) {
        Out output = sized(elements(input).size());
        const auto memory = elements(output);
        // Any other type may start with values of its own.
        constexpr bool is_zero = std::is_trivially_default_constructible_v<typename decltype(memory)::value_type> &&
                                 (std::is_trivially_default_constructible_v<Out> || requires { output.resize(0); });
        run_by_default(input, is_zero ? Argument::zeros(memory) : Argument(memory), stop);
        return output;
      }
    }
    return convert_output(run(input, stop));
  }

  /// The future waits when it is destroyed.
  [[nodiscard]] std::future<Out> async(In input, std::stop_token stop = {}) const {
    return std::async(std::launch::async, *this, std::move(input), std::move(stop));
  }

 private:
  template <class T>
  static constexpr bool plain = HostRange<T> || Element<T>;

  template <class T>
  static auto elements(T& value) {
    if constexpr (HostRange<T>) {
      return std::span(std::ranges::data(value), std::ranges::size(value));
    } else {
      return std::span(&value, 1);
    }
  }

  static Out sized([[maybe_unused]] std::size_t count) {
    if constexpr (requires(Out output) { output.resize(count); }) {
      return detail::make_vector<Out>(count);
    } else {
      return {};
    }
  }

  [[nodiscard]] ExecuteOptions launch_of(const Range& global, const Range& local, const std::stop_token& stop) const {
    return {.global = global, .local = local, .device = options_.compile.device, .stop = stop};
  }

  void run_by_default(const In& input, const auto& output, const std::stop_token& stop) const {
    const auto values = elements(input);
    const ExecuteOptions launch = launch_of(values.size(), {}, stop);
    if (kernel_.signature().parameters.size() == 3) {
      engine_.execute(kernel_, launch, values, output, values.size());
    } else {
      engine_.execute(kernel_, launch, values, output);
    }
  }

  /// Returns the buffer that holds the result.
  AnyUnifiedBuffer run(const In& input, const std::stop_token& stop) const {
    if constexpr (plain<In> && plain<Out>) {
      if (!options_.input) {
        Out shape = sized(elements(input).size());
        UnifiedBuffer result(elements(shape));
        run_by_default(input, result, stop);
        return result;
      }
    }
    const Invocation call = options_.input(input);
    engine_.execute(kernel_, launch_of(call.global, call.local, stop), call.arguments);
    return call.result;
  }

  Out convert_output(const AnyUnifiedBuffer& result) const {
    if constexpr (plain<Out>) {
      if (!options_.output) {
        using Item = typename decltype(elements(std::declval<Out&>()))::value_type;
        Out output = sized(result.size() * result.type().size / sizeof(Item));
        result.read_bytes(std::as_writable_bytes(elements(output)), type_of<Item>());
        return output;
      }
    }
    return options_.output(result);
  }

  Engine engine_;
  std::string name_;
  Options options_;
  Kernel kernel_;
};

}  // namespace tenon
