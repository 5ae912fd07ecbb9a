#include "array/codegen/render.hpp"

#include "array/codegen/folds.hpp"
#include "array/ops/formulas.hpp"
#include "core/error.hpp"

#include <algorithm>

namespace ga::array {
namespace {

using Form = Term::Form;
using Marks = std::vector<bool>;

/// Term k is the variable v<k>, the loads are in<k>, the scalars given<k>, and the stores out<k>.
class Renderer {
public:
  explicit Renderer(const FusedKernel &kernel) : kernel_(kernel) {}

  Variables variables() const {
    Variables all;
    for (const FusedKernel::Store &store : kernel_.stores)
      all.arrays.push_back(
          {formatted("out{}", all.arrays.size()), store.region.type, false, true, true});
    for (size_t k = 0; k < kernel_.loads.size(); ++k)
      all.arrays.push_back({formatted("in{}", k), kernel_.loads[k].type, true, false, true});
    for (const Term &term : kernel_.terms)
      if (term.form == Form::scalar)
        all.scalars.push_back({formatted("given{}", term.index), term.type, true, false, true});
    return all;
  }

  /// The terms that these need, short of what only a reduction among them does.
  Marks needed_for(const std::vector<size_t> &terms) const {
    Marks marked(kernel_.terms.size());
    for (const size_t term : terms) marked[term] = true;
    kernel_.mark_operands(marked, false);
    return marked;
  }

  std::vector<size_t> stored_terms() const {
    std::vector<size_t> terms;
    terms.reserve(kernel_.stores.size());
    for (const FusedKernel::Store &store : kernel_.stores) terms.push_back(store.term);
    return terms;
  }

  std::string value(size_t k, const Element &as) const {
    const Term &term = kernel_.terms[k];
    const std::string name = formatted("v{}", k);
    const bool is_exact = term.form != Form::apply && term.form != Form::reduce;
    return converted(term.type, as, is_exact ? name : rounded(term.type, name));
  }

  /// What goes into store k, which itself rounds a value of its own type.
  std::string stored(size_t k) const {
    const auto &[region, term] = kernel_.stores[k];
    const bool converts = kernel_.terms[term].type.typecode != region.type.typecode;
    return converts ? value(term, region.type) : formatted("v{}", term);
  }

  /// Declares the marked terms. `given` has the value of a load, a scalar or a reduction.
  template <class Given>
  std::string statements(const Marks &marked, Given given) {
    std::string text;
    for (size_t k = 0; k < marked.size(); ++k) {
      if (!marked[k]) continue;
      const Term &term = kernel_.terms[k];
      const std::string code = formula(term);
      text += formatted("const {} v{} = {};\n", held_type(term.type), k,
                        code.empty() ? given(k) : code);
    }
    return text;
  }

  /// For kernels that pass the variables by their names. A reduction is the variable `out`.
  std::string statements(const Marks &marked) {
    return statements(marked, [&](size_t k) {
      const Term &term = kernel_.terms[k];
      if (term.form == Form::reduce) return std::string("out");
      return formatted("{}{}", term.form == Form::load ? "in" : "given", term.index);
    });
  }

  std::string outputs() {
    std::string text = statements(needed_for(stored_terms()));
    for (size_t k = 0; k < kernel_.stores.size(); ++k)
      text += formatted("out{} = {};\n", k, stored(k));
    return text;
  }

  Fold fold(const Term &reduction) const {
    return fold_for(reduction.reduction, computed_as(kernel_.terms[reduction.operands[0]].type),
                    computed_as(reduction.type));
  }

  std::string operand_of(const Term &reduction) const {
    return value(reduction.operands[0], kernel_.terms[reduction.operands[0]].type);
  }

  const std::string &preamble() const { return formulas_.preamble(); }

private:
  std::string formula(const Term &term) {
    if (term.form == Form::literal) return term.literal;
    if (term.form == Form::cast) return value(term.operands[0], term.type);
    if (term.form != Form::apply) return {};
    std::vector<std::string> operands;
    for (const size_t operand : term.operands)
      operands.push_back(value(operand, term.loop->operands[operands.size()]));
    return formulas_.call(*term.loop, operands);
  }

  const FusedKernel &kernel_;
  Formulas formulas_;
};

/// Sorts a kernel's terms into passes through a row.
class RowRenderer {
public:
  explicit RowRenderer(const FusedKernel &kernel) : kernel_(kernel), renderer_(kernel) {
    for (const Term &term : kernel.terms) {
      Facts facts;
      for (const size_t operand : term.operands) {
        facts.pass = std::max(facts.pass, facts_[operand].pass);
        facts.varies |= facts_[operand].varies;
      }
      if (term.form == Form::load) facts.varies = kernel.moves_along_rows(kernel.loads[term.index]);
      if (term.form == Form::reduce) {
        facts = {facts.pass + 1, false, work_.folds.size()};
        work_.folds.push_back(renderer_.fold(term));
      }
      facts_.push_back(facts);
    }
  }

  RowWork work() && {
    const size_t last = std::ranges::max_element(facts_, {}, &Facts::pass)->pass;
    for (size_t number = 0; number <= last; ++number) {
      RowWork::Pass &pass = work_.passes.emplace_back();
      Marks known(facts_.size());
      for (size_t k = 0; k < known.size(); ++k)
        known[k] = !facts_[k].varies && facts_[k].pass == number;
      pass.before = statements(known);
      if (number < last)
        add_reductions(pass, number + 1);
      else
        add_stores(pass);
    }
    work_.variables = renderer_.variables();
    work_.preamble = renderer_.preamble();
    return std::move(work_);
  }

private:
  struct Facts {
    size_t pass = 0;     ///< The first in which its value can be known.
    bool varies = false; ///< Along a row.
    size_t fold = 0;
  };

  size_t array_of(const Term &load) const { return kernel_.stores.size() + load.index; }

  std::string statements(const Marks &marked) {
    return renderer_.statements(marked, [&](size_t k) {
      const Term &term = kernel_.terms[k];
      if (term.form == Form::reduce) return formatted("GA_TOTAL({})", facts_[k].fold);
      const size_t arrays = kernel_.stores.size() + kernel_.loads.size();
      const std::string stored =
          term.form == Form::scalar
              ? formatted("plan.scalar{}.value", arrays + term.index)
              : formatted("GA_{}({})", facts_[k].varies ? "ELEMENT" : "OF_ROW", array_of(term));
      return cast(term.type, computed_as(term.type), stored);
    });
  }

  void add_elements(RowWork::Pass &pass, const std::vector<size_t> &terms,
                    const std::string &uses) {
    Marks marked = renderer_.needed_for(terms);
    for (size_t k = 0; k < marked.size(); ++k) {
      marked[k] = marked[k] && facts_[k].varies;
      if (marked[k] && kernel_.terms[k].form == Form::load)
        pass.reads.push_back(array_of(kernel_.terms[k]));
    }
    pass.each = statements(marked) + uses;
  }

  void add_reductions(RowWork::Pass &pass, size_t known_in) {
    std::vector<size_t> operands;
    std::string uses;
    for (size_t k = 0; k < facts_.size(); ++k) {
      const Term &term = kernel_.terms[k];
      if (term.form != Form::reduce || facts_[k].pass != known_in) continue;
      operands.push_back(term.operands[0]);
      pass.totals.push_back(facts_[k].fold);
      uses += formatted("GA_ADD({}, {})\n", facts_[k].fold, renderer_.operand_of(term));
    }
    add_elements(pass, operands, uses);
  }

  void add_stores(RowWork::Pass &pass) {
    std::vector<size_t> terms;
    std::string uses;
    for (size_t k = 0; k < kernel_.stores.size(); ++k) {
      const auto &[region, term] = kernel_.stores[k];
      const std::string value = cast(computed_as(region.type), region.type, renderer_.stored(k));
      if (kernel_.moves_along_rows(region)) {
        terms.push_back(term);
        pass.writes.push_back(k);
        uses += formatted("GA_SET_ELEMENT({}, {})\n", k, value);
      } else {
        pass.before += formatted("GA_SET_OF_ROW({}, {})\n", k, value);
      }
    }
    add_elements(pass, terms, uses);
  }

  const FusedKernel &kernel_;
  Renderer renderer_;
  std::vector<Facts> facts_;
  RowWork work_;
};

} // namespace

Expression expression_of(const FusedKernel &kernel) {
  Renderer renderer(kernel);
  const std::string statements = renderer.outputs();
  return {renderer.variables(), statements, renderer.preamble()};
}

Fold fold_of(const FusedKernel &kernel) {
  Renderer renderer(kernel);
  const Term &reduction = *std::ranges::find(kernel.terms, Form::reduce, &Term::form);
  Fold fold = renderer.fold(reduction);
  fold.variables = renderer.variables();
  fold.before_map = renderer.statements(renderer.needed_for({reduction.operands[0]}));
  fold.before_map +=
      formatted("const {} x = {};\n", held_type(kernel.terms[reduction.operands[0]].type),
                renderer.operand_of(reduction));
  fold.finish =
      formatted("{} out;\n{};\n{}", held_type(reduction.type), fold.finish, renderer.outputs());
  fold.preamble += "\n" + renderer.preamble();
  return fold;
}

RowWork row_work_of(const FusedKernel &kernel) { return RowRenderer(kernel).work(); }

} // namespace ga::array
