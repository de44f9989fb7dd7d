// The kernel format: one kernel a line, as its name, its parameters, a colon, and words for a stack of ints.
//
//   add x[] n : id  id x@ n +  x!
//
// A number, `id` or a value parameter pushes itself. `x@` replaces an index by that element, `x!` pops a value and an
// index and stores, and + - * pop two and push one.
#pragma once

#include <charconv>
#include <sstream>
#include <tenon/sdk/arguments.hpp>
#include <tenon/sdk/contracts.hpp>

#include "memory.hpp"

namespace coprocessor {

struct Instruction {
  char operation;  ///< One of + - * @ !, or # for a number, i for the id, v for a value.
  std::int32_t operand;
};

struct Code {
  Code(const std::string& line, const std::string& place) {
    std::istringstream words(line);
    words >> signature.name;
    std::string word;
    while (words >> word && word != ":") {
      word.ends_with("[]") ? sdk::add_buffer<int>(signature, word.substr(0, word.size() - 2))
                           : sdk::add_value<int>(signature, word);
    }
    if (word != ":") throw sdk::Error(TENON_COMPILATION, place + ": a kernel is NAME PARAMETER... : WORD...");
    for (int depth = 0; words >> word;) {
      const char operation = instructions.emplace_back(decode(word, place)).operation;
      depth -= operation == '@' ? 1 : std::string_view("+-*!").contains(operation) ? 2 : 0;
      if (depth < 0) throw sdk::Error(TENON_COMPILATION, place + ": the stack runs empty");
      depth += operation == '!' ? 0 : 1;
    }
  }

  [[nodiscard]] Instruction decode(const std::string& word, const std::string& place) const {
    if (word == "id" || word == "+" || word == "-" || word == "*") return {word[0], 0};
    for (std::int32_t index = 0; const sdk::Parameter& parameter : signature.parameters) {
      if (parameter.kind == TENON_PARAMETER_VALUE ? word == parameter.name
                                                  : word == parameter.name + '@' || word == parameter.name + '!')
        return {parameter.kind == TENON_PARAMETER_VALUE ? 'v' : word.back(), index};
      ++index;
    }
    std::int32_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || *end != '\0')
      throw sdk::Error(TENON_COMPILATION, place + ": unknown word '" + word + "'");
    return {'#', number};
  }

  sdk::Signature signature;
  std::vector<Instruction> instructions;
};

class Kernel final : public sdk::Kernel {
 public:
  explicit Kernel(Code parsed) : code(std::move(parsed)) {}

  void run(const tenon_launch& launch, Memory& memory, std::uint64_t id) const {
    std::vector<std::uint32_t> stack;
    const auto pop = [&] {
      const std::uint32_t top = stack.back();
      stack.pop_back();
      return top;
    };
    for (const auto [operation, operand] : code.instructions) {
      const auto element = [&, index = operand] {
        const auto buffer = sdk::argument<tenon_memory>(launch, code.signature.parameters[index]);
        return reinterpret_cast<std::uint32_t*>(memory.find(buffer + (std::uint64_t{4} * pop()), 4));
      };
      if (operation == '#' || operation == 'i') {
        stack.push_back(operation == '#' ? operand : static_cast<std::int32_t>(id));
      } else if (operation == 'v') {
        stack.push_back(sdk::argument<std::uint32_t>(launch, code.signature.parameters[operand]));
      } else if (operation == '@') {
        stack.push_back(*element());
      } else if (const std::uint32_t top = pop(); operation == '!') {
        *element() = top;
      } else {
        stack.back() = operation == '+'   ? stack.back() + top
                       : operation == '-' ? stack.back() - top
                                          : stack.back() * top;
      }
    }
  }

  const Code code;
};

class Program final : public sdk::Program {
 public:
  explicit Program(const sdk::Source& source) {
    std::istringstream lines(source.text);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      kernels.push_back(codes_.emplace_back(line, source.name + ':' + std::to_string(number)).signature);
    }
  }

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop /*stop*/) override {
    return std::make_unique<Kernel>(codes_[index]);
  }

 private:
  std::vector<Code> codes_;
};

}  // namespace coprocessor
