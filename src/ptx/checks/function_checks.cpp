#include "ptx/checks/function_checks.hpp"

#include "ptx/checks/objects.hpp"
#include "ptx/checks/products.hpp"
#include "ptx/tokens.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace ga::ptx {
namespace {

constexpr const char *report_code =
#include "report.ptx.inc"
    ;
static_assert(offsetof(ga_fault_report, offset) == 32 && offsetof(ga_fault_report, place) == 64 &&
              offsetof(ga_fault_report, text) == 136 && sizeof(ga_fault_report) == 512);

/// The checks that share one branch. Each keeps its offset in a register until then.
constexpr size_t most_open_checks = 8;
/// Each remembers the last allocation that an unknown address was found in.
constexpr size_t remembered_allocations = 4;

constexpr const char *own_registers = R"(
.reg .pred %ga_bad, %ga_p;
.reg .b32 %ga_r, %ga_s, %ga_narrow, %ga_what, %ga_fault, %ga_access, %ga_kernel, %ga_line;
.reg .b32 %ga_rounds;
.reg .b64 %ga_t, %ga_at, %ga_base, %ga_total, %ga_offset, %ga_place, %ga_sizes, %ga_text;
.reg .b64 %ga_report, %ga_table, %ga_open<8>, %ga_last_base<4>, %ga_last_total<4>;
)";

struct Site {
  size_t instruction;
  Use use;
};

/// Accesses at fixed distances from one address, which one comparison covers.
struct Check {
  Origin origin;
  std::vector<Site> sites;

  const Use &first() const { return sites[0].use; }
  int64_t lowest() const { return std::ranges::min(sites, {}, displacement).use.displacement; }
  size_t span() const {
    const int64_t highest = std::ranges::max(sites, {}, displacement).use.displacement;
    return static_cast<size_t>(highest - lowest()) + first().bytes;
  }

private:
  static int64_t displacement(const Site &site) { return site.use.displacement; }
};

bool may_wait_for_others(const Instruction &instruction) {
  return instruction.is_one_of({"atom", "mbarrier"}) ||
         (instruction.operation() == "ld" &&
          (instruction.has("volatile") || instruction.has("acquire") ||
           instruction.has("relaxed")));
}

/// Whether threads may learn by it what another has read.
bool is_meeting(const Instruction &instruction) {
  return instruction.is_one_of({"bar", "barrier", "vote", "shfl", "match", "redux"});
}

bool is_plain_load(const Instruction &instruction) {
  return instruction.is_one_of({"ld", "ldu"}) && instruction.guard.empty() &&
         !may_wait_for_others(instruction);
}

/// Whether it matters that a thread ends before the instruction, and not after it.
bool has_effect(const Instruction &instruction) {
  if (instruction.address()) return !is_plain_load(instruction);
  return !instruction.has_result() || instruction.operands[0].first().starts_with("__ga_");
}

class FunctionChecker {
public:
  FunctionChecker(const CheckedModule &module, std::string_view body,
                  std::span<const std::string_view> pointers, bool is_kernel)
      : module_(module), body_(body), code_(read_instructions(body)), is_kernel_(is_kernel),
        objects_(module, body, pointers, code_), before_(code_.size()), following_(code_.size()),
        after_(code_.size()), starting_(code_.size()), check_of_(code_.size()) {}

  CheckedBody run(bool shares_state) {
    if (code_.empty()) return {std::string(body_)};
    gather_checks();
    may_lose_origins_ = objects_.follow_changes(changing_addresses(), following_);
    for (size_t i = 0; i < code_.size(); ++i) {
      if (i != 0 && (code_[i].follows_label || open_.size() == most_open_checks))
        close_checks(after_[i - 1]);
      visit(i, before_[i]);
    }
    close_checks(after_.back());
    return {joined(shares_state), finds_objects_};
  }

private:
  std::vector<std::string_view> changing_addresses() const {
    std::vector<Origin> origins;
    origins.reserve(checks_.size());
    for (const Check &check : checks_) origins.push_back(check.origin);
    for (const Instruction &instruction : code_)
      if (instruction.has_result() && instruction.operands[0].first() == "__ga_index")
        origins.push_back(objects_.origin_of(instruction.operands[1].first()));
    std::vector<std::string_view> names;
    for (const Origin &origin : origins)
      if (origin.kind == Origin::Kind::changing) names.push_back(origin.name);
    return names;
  }

  void gather_checks() {
    using Key = std::tuple<std::string_view, size_t, uint64_t>;
    std::map<std::string_view, std::map<Key, size_t>> growing;
    for (size_t i = 0; i < code_.size(); ++i) {
      const Instruction &instruction = code_[i];
      if (instruction.follows_label || has_effect(instruction)) growing.clear();
      for (const Use &use : uses_of(instruction)) {
        const Origin origin = objects_.origin_of(use);
        const bool is_unknown = origin.kind == Origin::Kind::unknown;
        if (origin.kind == Origin::Kind::driver || (is_unknown && use.is_narrow())) continue;
        size_t check = checks_.size();
        if (origin.kind == Origin::Kind::object && is_plain_load(instruction)) {
          const Key key{use.space, use.bytes, static_cast<uint64_t>(use.displacement) % use.bytes};
          check = growing[use.base].try_emplace(key, check).first->second;
        }
        if (check == checks_.size()) {
          checks_.push_back({origin, {}});
          starting_[i].push_back(check);
        }
        checks_[check].sites.push_back({i, use});
        check_of_[i] = check;
      }
      if (instruction.has_result())
        for (const std::string_view result : instruction.operands[0].words) growing.erase(result);
    }
  }

  void visit(size_t index, Writer &out) {
    const Instruction &instruction = code_[index];
    if (starts_loop_with_meeting(index)) leave_in_time_if_stopped(out);
    for (const size_t check : starting_[index]) {
      const bool is_alone =
          checks_[check].origin.kind != Origin::Kind::object || !instruction.guard.empty();
      if (is_alone || open_.size() == most_open_checks) close_checks(out);
      if (checks_[check].origin.kind == Origin::Kind::object)
        open_check(check, out);
      else
        check_while_running(checks_[check], out);
      if (is_alone || checks_[check].first().is_narrow()) close_checks(out);
    }
    if (has_effect(instruction)) close_checks(out);
    if (check_of_[index] && std::ranges::count(open_, *check_of_[index]) != 0)
      skipped_if_bad_.insert(index);
    if (instruction.loop_depth != 0 && may_wait_for_others(instruction)) leave_if_stopped(out);
    report_if_asked(index, out);
  }

  /// Sets %ga_at.
  void compute_address(const Use &use, int64_t displacement, Writer &out) const {
    // A narrow address may be in a register of either width, and cvt takes both.
    if (use.is_narrow() && !objects_.is_variable(use.base) && !is_number(use.base))
      out("cvt.u64.u32 %ga_at, {};", use.base);
    else
      out("mov.u64 %ga_at, {};", use.base);
    if (use.space.empty() && objects_.is_variable(use.base))
      out("cvta.{}.u64 %ga_at, %ga_at;", objects_.space_of(use.base));
    out("add.s64 %ga_at, %ga_at, {};", displacement);
  }

  /// Sets %ga_bad, or with `adds` leaves it set.
  static void compare(const Use &use, bool is_narrow, std::string_view offset,
                      std::string_view limit, bool adds, Writer &out) {
    const auto test = [&](std::string_view relation, int bits, auto left, auto right) {
      out("setp.{}{}.u{} %ga_bad, {}, {}{};", relation, adds ? ".or" : "", bits, left, right,
          adds ? ", %ga_bad" : "");
      adds = true;
    };
    if (use.bytes > 1) {
      out("cvt.u32.u64 %ga_r, %ga_at; and.b32 %ga_r, %ga_r, {};", use.bytes - 1);
      test("ne", 32, "%ga_r", "0");
    }
    if (!is_narrow) return test("ge", 64, offset, limit);
    out("cvt.u32.u64 %ga_r, {}; cvt.u32.u64 %ga_s, {};", offset, limit);
    test("ge", 32, "%ga_r", "%ga_s");
  }

  static void mind_guard(const Instruction &instruction, Writer &out) {
    if (!instruction.guard.empty()) out("and.pred %ga_bad, %ga_bad, {};", instruction.guard);
  }

  void open_check(size_t number, Writer &out) {
    const Check &check = checks_[number];
    const Use &use = check.first();
    const std::string offset = fmt::format("%ga_open{}", open_.size());
    const Extent extent = objects_.extent_of(check.origin, use.space, out);
    compute_address(use, check.lowest(), out);
    out("sub.s64 {}, %ga_at, {};", offset, extent.base);
    const std::string limit = objects_.limit_of(check.origin, extent, check.span(), out);
    compare(use, use.is_narrow(), offset, limit, !open_.empty(), out);
    mind_guard(code_[check.sites[0].instruction], out);
    open_.push_back(number);
  }

  /// Branches to code that finds the first open check that failed. Later ones may rest on loads
  /// that were skipped.
  void close_checks(Writer &out) {
    if (open_.empty()) return;
    out("@%ga_bad bra {};", new_cold_label());
    std::vector<std::pair<const Site *, size_t>> sites;
    for (size_t slot = 0; slot < open_.size(); ++slot)
      for (const Site &site : checks_[open_[slot]].sites) sites.emplace_back(&site, slot);
    for (const auto &[site, slot] : sites) {
      const Check &check = checks_[open_[slot]];
      const Use &use = site->use;
      cold_("add.s64 %ga_offset, %ga_open{}, {};", slot, use.displacement - check.lowest());
      if (use.is_narrow()) cold_("cvt.s64.s32 %ga_offset, %ga_offset;");
      const Extent extent = objects_.extent_of(check.origin, use.space, cold_);
      take_extent(extent, cold_);
      describe(*site, cold_);
      if (site == sites.back().first) break;
      cold_("add.s64 %ga_at, %ga_base, %ga_offset;");
      compare(use, false, "%ga_offset", objects_.limit_of({}, extent, use.bytes, cold_), false,
              cold_);
      cold_("@%ga_bad bra $ga_access;");
    }
    cold_("bra $ga_access;");
    open_.clear();
  }

  /// For an address whose object changes, or is not known.
  void check_while_running(const Check &check, Writer &out) {
    const Site &site = check.sites[0];
    const Use &use = site.use;
    const bool changes = check.origin.kind == Origin::Kind::changing;
    Extent extent = objects_.extent_of(check.origin, "", out);
    if (!changes) {
      const size_t slot = unknown_checks_++ % remembered_allocations;
      extent.base = fmt::format("%ga_last_base{}", slot);
      extent.total = fmt::format("%ga_last_total{}", slot);
    }
    const std::string passed = fmt::format("$ga_passed{}", labels_++);
    const auto pass_if_inside = [&](const Extent &inside) {
      out("sub.s64 %ga_offset, %ga_at, {};", inside.base);
      compare(use, false, "%ga_offset", objects_.limit_of({}, inside, use.bytes, out), false, out);
      mind_guard(code_[site.instruction], out);
      out("@!%ga_bad bra {};", passed);
    };
    compute_address(use, use.displacement, out);
    if (use.is_narrow()) out("cvt.u64.u32 %ga_at, %ga_at; cvta.{}.u64 %ga_at, %ga_at;", use.space);
    pass_if_inside(extent);
    const std::string failed = new_cold_label();
    describe(site, cold_);
    cold_("bra $ga_access;");
    take_extent(extent, out);
    if (!changes || may_lose_origins_) {
      finds_objects_ = true;
      out("setp.ne.u32 %ga_p, %ga_what, 0xffff; @%ga_p bra {};\n{}", failed, find_object());
      if (!changes) out("mov.b64 {}, %ga_base; mov.b64 {}, %ga_total;", extent.base, extent.total);
      pass_if_inside({"%ga_base", "%ga_total", ""});
    }
    out("bra {};\n{}:", failed, passed);
  }

  std::string find_object() const {
    return state() + R"({
.param .b64 __ga_at; .param .b64 __ga_in; .param .align 8 .b8 __ga_found[24];
st.param.b64 [__ga_at], %ga_at; st.param.b64 [__ga_in], %ga_table;
call (__ga_found), __ga_find, (__ga_at, __ga_in);
ld.param.b64 %ga_base, [__ga_found]; ld.param.b64 %ga_total, [__ga_found+8];
ld.param.b32 %ga_what, [__ga_found+16];
})";
  }

  /// The thread that this one waits for may have ended.
  void leave_if_stopped(Writer &out) const {
    out("{}ld.volatile.global.u32 %ga_s, [%ga_report+4];", state());
    out("mov.u64 %ga_t, %gridid; cvt.u32.u64 %ga_r, %ga_t; or.b32 %ga_r, %ga_r, 0x80000000;");
    out("setp.eq.u32 %ga_p, %ga_r, %ga_s; @%ga_p exit;");
  }

  bool starts_loop_with_meeting(size_t index) const {
    const auto start = code_.begin() + static_cast<ptrdiff_t>(index);
    return std::any_of(start, start + static_cast<ptrdiff_t>(start->loop_length), is_meeting);
  }

  /// The thread that would end the loop may have ended itself. To look in each round would be slow.
  void leave_in_time_if_stopped(Writer &out) {
    const std::string goes_on = fmt::format("$ga_passed{}", labels_++);
    out("add.u32 %ga_rounds, %ga_rounds, 1; and.b32 %ga_r, %ga_rounds, 1023;");
    out("setp.ne.u32 %ga_p, %ga_r, 0; @%ga_p bra {};", goes_on);
    leave_if_stopped(out);
    out("{}:", goes_on);
  }

  /// A failed assertion, a trap, and what checked.cu makes of a view's bad index.
  void report_if_asked(size_t index, Writer &out) {
    const Instruction &instruction = code_[index];
    const std::vector<Operand> &operands = instruction.operands;
    const std::string_view first = operands.empty() ? "" : operands[0].first();
    if (first == "__ga_axis") out("cvt.u64.u32 %ga_sizes, {};", operands.at(1).first());
    const bool asserts = instruction.operation() == "call" && first == "__assertfail";
    if (!asserts && first != "__ga_index" && instruction.operation() != "trap") return;
    const std::string label = new_cold_label();
    cold_("mov.b64 %ga_place, {}; mov.b32 %ga_access, 0;", place_of(index));
    if (first == "__ga_index") {
      const Extent data = objects_.extent_of(objects_.origin_of(operands.at(1).first()), "", out);
      out("mov.b32 %ga_what, {}; mov.b64 %ga_offset, {}; mov.b64 %ga_total, {};", data.what,
          operands.at(2).text, operands.at(3).text);
    } else {
      cold_("mov.b32 %ga_what, 0xffff; mov.b64 %ga_offset, 0; mov.b64 %ga_total, 0;");
      cold_("mov.b64 %ga_sizes, 0;");
    }
    if (asserts)
      take_assertion(index, out);
    else
      cold_("mov.b64 %ga_text, 0;");
    const int fault = asserts ? GA_FAULT_ASSERT : first.empty() ? GA_FAULT_TRAP : GA_FAULT_INDEX;
    cold_("mov.b32 %ga_fault, {}; bra $ga_report;", fault);
    out("{}{} bra {};", instruction.guard.empty() ? "" : "@", instruction.guard, label);
  }

  /// Several assertions may share one call, and only its arguments tell them apart.
  void take_assertion(size_t call, Writer &out) {
    const std::vector<std::string_view> &arguments = code_[call].operands.at(1).words;
    const auto argument = [&](size_t number) {
      size_t store = call - 1;
      while (code_.at(store).operands.empty() ||
             code_[store].operands[0].first() != arguments.at(number))
        --store;
      return code_[store].operands.at(1).text;
    };
    out("mov.b64 %ga_text, {}; mov.b32 %ga_line, {};", argument(0), argument(2));
    if (!module_.places.of(code_[call].text).is_inlined)
      cold_("cvt.u32.u64 %ga_r, %ga_place; mov.b64 %ga_place, {{%ga_r, %ga_line}};");
  }

  uint64_t place_of(size_t index) const {
    const Place place = module_.places.of(code_[index].text);
    return uint64_t{place.line} << 32 | module_.number_of_file(place.file);
  }

  void describe(const Site &site, Writer &out) const {
    out("mov.b64 %ga_place, {}; mov.b64 %ga_sizes, {}; mov.b32 %ga_access, {};",
        place_of(site.instruction), uint64_t{site.use.element} << 32 | site.use.bytes,
        static_cast<int>(site.use.access));
  }

  static void take_extent(const Extent &extent, Writer &out) {
    out("mov.b64 %ga_base, {}; mov.b64 %ga_total, {}; mov.b32 %ga_what, {};", extent.base,
        extent.total, extent.what);
  }

  std::string new_cold_label() {
    std::string label = fmt::format("$ga_failed{}", labels_++);
    cold_("{}:", label);
    return label;
  }

  /// Loads %ga_report, %ga_table and %ga_kernel.
  std::string state() const {
    if (!is_kernel_)
      return "ld.shared.u64 %ga_report, [__ga_state]; ld.shared.u64 %ga_table, [__ga_state+8];\n"
             "ld.shared.u32 %ga_kernel, [__ga_state+16];\n";
    return "ld.param.u64 %ga_report, [__ga_report]; ld.param.u64 %ga_table, [__ga_table];\n"
           "ld.param.u32 %ga_kernel, [__ga_facts];\n";
  }

  std::string report() const {
    Writer out{report_code};
    out.fill("STATE", state());
    out.fill("BOUNDS", is_kernel_ ? "mov.u64 %ga_at, __ga_facts;\n"
                                    "mad.wide.u32 %ga_at, %ga_r, 24, %ga_at;\n"
                                    "ld.param.u64 %ga_t, [%ga_at+16];\n"
                                    "ld.param.u64 %ga_total, [%ga_at+32];"
                                  : "");
    return out.text;
  }

  std::string prologue(bool shares_state) const {
    Writer out{objects_.prologue()};
    out("mov.b32 %ga_rounds, 0;");
    for (size_t slot = 0; slot < std::min(unknown_checks_, remembered_allocations); ++slot)
      out("mov.b64 %ga_last_base{0}, 0; mov.b64 %ga_last_total{0}, 0;", slot);
    // Every thread stores the same values, so none need wait for another.
    if (shares_state)
      out("{}st.shared.u64 [__ga_state], %ga_report; st.shared.u64 [__ga_state+8], %ga_table;\n"
          "st.shared.u32 [__ga_state+16], %ga_kernel;",
          state());
    return out.text;
  }

  std::string joined(bool shares_state) const {
    std::string text = own_registers + objects_.declarations();
    const char *copied = body_.data();
    const std::vector<std::string> products = repeated_products(code_);
    for (size_t i = 0; i < code_.size(); ++i) {
      const std::string_view instruction = code_[i].text;
      text.append(copied, instruction.data());
      if (i == 0) text += prologue(shares_state);
      text.append(before_[i].text).append(following_[i].text).append(products[i]);
      text.append(skipped_if_bad_.contains(i) ? "@!%ga_bad " : "");
      text.append(instruction).append(after_[i].text);
      copied = instruction.data() + instruction.size();
    }
    text.append(copied, body_.data() + body_.size());
    // The text may end in a label, after a call that never returns.
    return cold_.text.empty() ? text : text + "\nexit;\n" + cold_.text + report();
  }

  const CheckedModule &module_;
  std::string_view body_;
  std::vector<Instruction> code_;
  bool is_kernel_;
  Objects objects_;

  // For each instruction.
  std::vector<Writer> before_;
  std::vector<Writer> following_; ///< What keeps the extent of its result.
  std::vector<Writer> after_;
  std::vector<std::vector<size_t>> starting_; ///< The checks whose first access it makes.
  std::vector<std::optional<size_t>> check_of_;

  std::vector<Check> checks_;
  std::vector<size_t> open_; ///< Those whose result is in %ga_bad, and has had no branch.
  std::set<size_t> skipped_if_bad_;
  Writer cold_;
  size_t labels_ = 0;
  size_t unknown_checks_ = 0;
  bool finds_objects_ = false;
  bool may_lose_origins_ = false;
};

} // namespace

CheckedBody checked_kernel(const CheckedModule &module, std::string_view body,
                           std::span<const std::string_view> pointers, bool shares_state) {
  return FunctionChecker(module, body, pointers, true).run(shares_state);
}

CheckedBody checked_function(const CheckedModule &module, std::string_view body) {
  return FunctionChecker(module, body, {}, false).run(false);
}

} // namespace ga::ptx
