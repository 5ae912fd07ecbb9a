// Follows each address of a function back to the parameter or the variable that it came from.
//
// A register's value is a number plus a sum of such objects' addresses, each with a factor, as the
// compiler may reach one array by adding a difference to another. A register that takes several
// such sums is a term of its own, whose object only the running code can tell.
#pragma once

#include "ptx/instructions.hpp"

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

namespace ga::ptx {

struct Origin {
  enum class Kind {
    unknown, ///< It was loaded from memory, or computed in another way.
    object,
    changing, ///< It is one of several.
    driver    ///< Memory that the driver gives a cooperative launch.
  };

  Kind kind = Kind::unknown;
  std::string_view name{}; ///< Of the object, or the register that holds the changing address.
};

class Origins {
public:
  /// `objects` are the names of variables, and of parameters that begin with a pointer.
  Origins(std::span<const Instruction> code, std::span<const std::string_view> objects);

  /// Of a register, a symbol or a number.
  Origin of(std::string_view word) const;
  /// Of the value that an instruction other than selp gives a register. If that is changing, its
  /// name is that of the operand that carries it.
  Origin of_result(const Instruction &instruction, std::string_view result) const;

private:
  using Sum = std::map<std::string_view, int>;

  struct Value {
    std::optional<Sum> sum; ///< Empty until a definition has been followed.
    size_t round = 0;       ///< The last in which one was.
    bool changes = false;
  };

  std::optional<Sum> sum_of(std::string_view word) const;
  std::optional<Sum> result_of(const Instruction &instruction, std::string_view result) const;
  bool define(std::string_view name, const std::optional<Sum> &sum, size_t round);
  Origin origin_of(const Sum &sum, std::string_view holder) const;

  std::unordered_map<std::string_view, Value> values_;
};

} // namespace ga::ptx
