#include "ptx/checks/checks.hpp"

#include "ptx/checks/function_checks.hpp"
#include "ptx/checks/uses.hpp"
#include "ptx/checks/writer.hpp"
#include "ptx/module.hpp"
#include "ptx/tokens.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ga::ptx {
namespace {

constexpr const char *find_code =
#include "find.ptx.inc"
    ;

using Mentions = std::unordered_map<std::string_view, size_t>;

Mentions mentions_in(std::string_view text) {
  Mentions mentions;
  for (Tokens tokens(text); !tokens.is_done();) ++mentions[tokens.take()];
  return mentions;
}

/// The compiler declares every constant of every header, and code uses few.
std::vector<Variable> used_variables(std::string_view ptx) {
  Mentions mentions = mentions_in(ptx);
  std::vector<Variable> variables = read_variables(ptx);
  std::erase_if(variables, [&](const Variable &each) { return mentions[each.name] == 1; });
  return variables;
}

size_t registers_for(size_t threads) {
  return std::min<size_t>(65536 / std::max<size_t>(threads, 1) / 8 * 8, 255);
}

class ModuleChecker {
public:
  ModuleChecker(std::string_view ptx, const CheckRequest &request)
      : ptx_(ptx), request_(request),
        module_(read_module(ptx)), shared_{Places(ptx, request.is_users), used_variables(ptx),
                                           [this](std::string_view file) {
                                             return number_of(std::string(file));
                                           },
                                           [this](std::string_view symbol) {
                                             return number_of(request_.variable_name(symbol));
                                           }} {}

  CheckedPtx run() {
    // The kernels that it launches would lack their hidden arguments.
    if (imports([](auto name) { return name.starts_with("cuda") || name.starts_with("__cuda"); }))
      return {std::string(ptx_),
              std::vector(module_.kernels.size(), refused("calls CUDA's device runtime"))};
    for (const Definition &function : module_.functions) check_function(function);
    for (size_t i = 0; i < module_.kernels.size(); ++i)
      made_.kernels.push_back(check_kernel(module_.kernels[i], request_.kernels.at(i)));
    add_find();
    const char *copied = ptx_.data();
    for (const auto &[start, edit] : edits_) {
      made_.text.append(copied, start).append(edit.text);
      copied = start + edit.replaced;
    }
    made_.text.append(copied, ptx_.data() + ptx_.size());
    return std::move(made_);
  }

private:
  struct Edit {
    size_t replaced;
    std::string text;
  };

  /// What a function asks of the kernels that may call it.
  struct Callee {
    Mentions mentions;
    bool finds_objects = false;
    std::string problem{};
  };

  static CheckedKernel refused(std::string_view why) {
    return {GA_CHECKS_NONE, fmt::format("it cannot be checked, as it {}", why)};
  }

  template <class Test>
  bool imports(Test test) const {
    return std::ranges::any_of(module_.imports, test, &Function::symbol);
  }

  size_t number_of(const std::string &text) {
    const auto [known, is_new] = numbers_.try_emplace(text, made_.texts.size());
    if (is_new) made_.texts.push_back(text);
    return known->second;
  }

  void check_function(const Definition &function) {
    // The slow paths of the compiler's math use only their own tables.
    if (function.symbol.starts_with("__internal_")) return;
    Callee &callee = callees_[function.symbol] = {mentions_in(function.body)};
    try {
      CheckedBody body = checked_function(shared_, function.body);
      callee.finds_objects = body.finds_objects;
      edits_[function.body.data()] = {function.body.size(), std::move(body.text)};
    } catch (const Uncheckable &error) {
      callee.problem = error.what();
    }
  }

  std::set<const Callee *> callees_of(const Mentions &kernel) const {
    std::set<const Callee *> found;
    for (std::vector callers{&kernel}; !callers.empty();) {
      const Mentions &caller = *callers.back();
      callers.pop_back();
      for (const auto &[symbol, callee] : callees_)
        if ((caller.contains(symbol) || caller.contains(".callprototype")) &&
            found.insert(&callee).second)
          callers.push_back(&callee.mentions);
    }
    return found;
  }

  CheckedKernel check_kernel(const Kernel &kernel, const KernelToCheck &given) try {
    const std::set<const Callee *> callees = callees_of(mentions_in(kernel.body));
    std::vector<std::string_view> pointers;
    for (size_t i = 0; i < kernel.params.size(); ++i)
      if (given.has_bounds.at(i)) pointers.push_back(kernel.params[i].name);
    CheckedBody body = checked_kernel(shared_, kernel.body, pointers, !callees.empty());
    for (const Callee *callee : callees) {
      if (!callee->problem.empty()) throw Uncheckable(callee->problem);
      body.finds_objects |= callee->finds_objects;
    }
    if (body.finds_objects && imports([](auto name) { return name == "malloc"; }))
      throw Uncheckable("may use memory from the device's malloc, whose blocks are not known");
    const size_t registers = registers_for(given.most_threads);
    if (!callees.empty())
      made_.function_registers =
          std::min(registers, made_.function_registers != 0 ? made_.function_registers : registers);
    edits_[kernel.head.data()] = {kernel.head.size(), head_of(kernel, pointers.size(), registers)};
    edits_[kernel.body.data()] = {kernel.body.size(), std::move(body.text)};
    return {body.finds_objects ? GA_CHECKS_WITH_ALLOCATIONS : GA_CHECKS_ALL};
  } catch (const Uncheckable &error) {
    return refused(error.what());
  }

  static std::string head_of(const Kernel &kernel, size_t pointers, size_t registers) {
    std::string head(kernel.head);
    head.insert(head.find(')'),
                fmt::format("{}.param .u64 __ga_report, .param .u64 __ga_table,\n"
                            ".param .align 8 .b8 __ga_facts[{}]",
                            kernel.params.empty() ? "" : ", ",
                            sizeof(ga_launch_facts) + pointers * sizeof(ga_bounds)));
    const bool has_limit = kernel.largest_block[0] != 0 || kernel.required_block[0] != 0 ||
                           head.find(".maxnreg") != std::string::npos;
    return has_limit ? head : fmt::format("{}.maxnreg {}\n", head, registers);
  }

  /// It is declared before all functions, and defined after all variables.
  void add_find() {
    Writer variables;
    for (const Variable &variable : shared_.variables) {
      if (variable.space != "global") continue;
      variables("mov.u64 %base, {}; mov.b64 %total, {};", variable.name, variable.bytes);
      variables("sub.s64 %start, %at, %base; setp.lt.u64 %p, %start, %total; @%p bra $done;");
    }
    Writer find{find_code};
    find.fill("VARIABLES", variables.text);
    const size_t start = find.text.find(".func");
    const size_t header = ptx_.find('\n', ptx_.find(".address_size")) + 1;
    edits_[ptx_.data() + header] = {0, find.text.substr(0, find.text.find('{')) + ";\n"};
    edits_[ptx_.data() + std::min(ptx_.find('\0'), ptx_.size())] = {0, find.text.substr(start)};
  }

  std::string_view ptx_;
  const CheckRequest &request_;
  Module module_;
  CheckedModule shared_;
  std::map<std::string_view, Callee> callees_;
  std::map<const char *, Edit> edits_;
  std::map<std::string, size_t> numbers_;
  CheckedPtx made_;
};

} // namespace

CheckedPtx with_checks(std::string_view ptx, const CheckRequest &request) {
  return ModuleChecker(ptx, request).run();
}

} // namespace ga::ptx
