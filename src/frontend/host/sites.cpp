#include "frontend/host/sites.hpp"

#include "frontend/host/survey.hpp"

#include <map>

namespace ga::frontend::host {
namespace {

constexpr std::string_view site_attribute = "ga-site";

} // namespace

void name_sites(Code &code) {
  std::map<std::string, Value> sites;
  const auto site_of = [&](Value call) {
    const auto [entry, is_new] = sites.try_emplace(place_of(call).text());
    if (is_new) entry->second = code.text(entry->first);
    return entry->second;
  };
  const auto fail_in_thread = [&](const char *name, Values arguments) {
    for (int d = 0; d < 3; ++d)
      arguments.push_back(code.call("__ga_thread_idx", code.i32, {Code::number(code.i32, d)}));
    return code.call(name, code.nothing, arguments);
  };
  for (Value function : functions(code.module))
    for (Value call : instructions(function)) {
      const std::string_view name = callee_name(call);
      if (!name.starts_with("__ga_") && name != "llvm.trap") continue;
      code.go_before(call);
      Values arguments = operands(call);
      arguments.pop_back();
      if (name == "__ga_barrier" || name == "__ga_barrier_count") {
        Value predicate = arguments.empty() ? Code::number(code.i32, 0) : arguments[0];
        replace_and_erase(call, code.call(sited_barrier, code.i32, {site_of(call), predicate}));
      } else if (is_warp_exchange(call)) {
        LLVM(AddCallSiteAttribute)
        (call, whole_function, text_attribute(code.context, site_attribute, place_of(call).text()));
      } else if (name == "__ga_trap" || name == "llvm.trap") {
        replace_and_erase(call, fail_in_thread("__ga_cpu_trap", {site_of(call)}));
      } else if (name == "__ga_assert_fail") {
        replace_and_erase(call, fail_in_thread("__ga_cpu_assert_fail", arguments));
      }
    }
}

Value site_of_exchange(const Code &code, Value call) {
  LLVMAttributeRef site = LLVM(GetCallSiteStringAttribute)(
      call, whole_function, site_attribute.data(), static_cast<unsigned>(site_attribute.size()));
  if (!site) return code.text("?");
  unsigned size = 0;
  const char *text = LLVM(GetStringAttributeValue)(site, &size);
  return code.text({text, size});
}

} // namespace ga::frontend::host
