#include "frontend/opencl/printer.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

using Kind = Statement::Kind;
using Span = std::span<const Statement>;

class Printer {
public:
  Printer(const FlowGraph &graph, const Structure &structure, Body &body, std::string_view leave)
      : graph_(graph), structure_(structure), body_(body), leave_(leave) {}

  void print(Span statements) {
    ++depth_;
    for (const Statement &statement : statements) print(statement);
    --depth_;
  }

  std::string text;

private:
  static constexpr size_t comment_column = 76;

  void line(std::string_view code, Value from = nullptr) {
    const size_t start = text.size();
    text.append(2 * depth_, ' ').append(code);
    if (from && LLVM(InstructionGetDebugLoc)(from))
      if (std::string place = short_place(from); place != place_) {
        text.resize(std::max(text.size(), start + comment_column), ' ');
        text += " // " + place;
        place_ = std::move(place);
      }
    text += '\n';
  }

  void lines(const Lines &all) {
    for (const Line &one : all) line(one.text, one.from);
  }

  Value branch_of(int node) const { return LLVM(GetBasicBlockTerminator)(graph_[node].block); }

  /// Without those at the start that print nothing.
  Span trimmed(Span statements) const {
    const auto is_silent = [&](const Statement &statement) {
      return statement.kind == Kind::label
                 ? !structure_.is_labelled(statement.node)
                 : statement.kind == Kind::code && body_.code(statement.node).empty();
    };
    return {std::ranges::find_if_not(statements, is_silent), statements.end()};
  }

  std::string jump(const Statement &statement) const {
    switch (statement.kind) {
    case Kind::go_to: return fmt::format("goto label_{};", statement.node);
    case Kind::next_round: return "continue;";
    case Kind::leave_loop: return "break;";
    default: return std::string(leave_);
    }
  }

  static bool is_one_jump(Span statements) {
    return statements.size() == 1 && statements[0].kind >= Kind::go_to;
  }

  void print_condition(const Statement &first) {
    std::string_view opening = "if";
    for (const Statement *test = &first;; opening = "} else if") {
      const std::string head = fmt::format(
          "{} ({}) ", opening, body_.condition(test->node, test->target, test->is_negated).text);
      if (test == &first && is_one_jump(test->body) && test->otherwise.empty())
        return line(head + jump(test->body[0]), branch_of(test->node));
      line(head + '{', branch_of(test->node));
      print(test->body);
      const Span rest = trimmed(test->otherwise);
      if (rest.size() == 1 && rest[0].kind == Kind::condition) {
        test = rest.data();
        continue;
      }
      if (!rest.empty()) {
        line("} else {");
        print(rest);
      }
      return line("}");
    }
  }

  void print_loop(const Statement &loop) {
    for (const int latch : graph_[loop.node].predecessors)
      if (const std::string pragma = latch >= loop.node ? unroll_pragma(branch_of(latch)) : "";
          !pragma.empty()) {
        line(pragma);
        break;
      }
    Span body = trimmed(loop.body);
    if (!body.empty() && body[0].kind == Kind::condition && is_one_jump(body[0].body) &&
        body[0].body[0].kind == Kind::leave_loop) {
      const Expr test = body_.condition(body[0].node, body[0].target, !body[0].is_negated);
      line(fmt::format("while ({}) {{", test.text), branch_of(loop.node));
      body = body.subspan(1);
    } else {
      line("for (;;) {");
    }
    print(body);
    line("}");
  }

  void print(const Statement &statement) {
    switch (statement.kind) {
    case Kind::code: return lines(body_.code(statement.node));
    case Kind::edge: return lines(body_.edge(statement.node, statement.target));
    case Kind::condition: return print_condition(statement);
    case Kind::loop: return print_loop(statement);
    case Kind::label:
      if (structure_.is_labelled(statement.node)) line(fmt::format("label_{}:;", statement.node));
      return;
    default: line(jump(statement));
    }
  }

  const FlowGraph &graph_;
  const Structure &structure_;
  Body &body_;
  std::string_view leave_;
  size_t depth_ = 0;
  std::string place_;
};

} // namespace

std::string short_place(Value value) {
  const std::string place = place_of(value).text();
  return comment_text(place.substr(place.rfind('/') + 1));
}

std::string print_body(const FlowGraph &graph, const Structure &structure, Body &body,
                       std::string_view leave) {
  Printer printer(graph, structure, body, leave);
  printer.print(structure.statements());
  return std::move(printer.text);
}

} // namespace ga::frontend::opencl
