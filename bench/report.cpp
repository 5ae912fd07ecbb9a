#include "report.hpp"

#include <array>
#include <cstdio>

namespace bench {
namespace {

void print_row(const std::string &what, const std::string &ours, const std::string &peer,
               const std::string &theirs, double ratio, Target target) {
  const bool cost = target.ratio == Target::Ratio::cost;
  std::printf("  %-50s %10s  %-22s %10s %8.3f", what.c_str(), ours.c_str(), peer.c_str(),
              theirs.c_str(), ratio);
  if (target.bound != 0) {
    const bool met = cost ? ratio <= target.bound : ratio >= target.bound;
    std::printf("  %s %-5g %s", cost ? "<=" : ">=", target.bound, met ? "met" : "MISSED");
  }
  std::puts(cost ? "" : " (times faster)");
}

} // namespace

std::string time_text(double seconds) {
  std::array<char, 32> text{};
  if (seconds < 1e-6)
    std::snprintf(text.data(), text.size(), "%.1f ns", seconds * 1e9);
  else if (seconds < 1e-3)
    std::snprintf(text.data(), text.size(), "%.2f us", seconds * 1e6);
  else
    std::snprintf(text.data(), text.size(), "%.2f ms", seconds * 1e3);
  return text.data();
}

void print_heading() {
  std::printf("  %-50s %10s  %-22s %10s %8s  %s\n", "what", "ours", "peer", "its time", "ratio",
              "target");
}

void compare(const std::string &what, double ours, const std::string &peer, double theirs,
             Target target) {
  const double ratio = target.ratio == Target::Ratio::cost ? ours / theirs : theirs / ours;
  print_row(what, time_text(ours), peer, time_text(theirs), ratio, target);
}

void state(const std::string &what, double figure, Target target) {
  print_row(what, "", "", "", figure, target);
}

} // namespace bench
