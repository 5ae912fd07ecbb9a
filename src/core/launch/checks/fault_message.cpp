#include "core/launch/checks/fault_message.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <cstring>

namespace ga {
namespace {

class FaultWords {
public:
  FaultWords(const ga_fault_report &report, const Signature &kernel,
             const std::vector<std::string> &texts)
      : report_(report), kernel_(kernel), texts_(texts) {
    int32_t place = 0;
    for (const Param &param : kernel.params)
      if (param.has_bounds() && place++ == report.object) param_ = &param;
    element_ = static_cast<int64_t>(std::max<size_t>(element_size(), 1));
  }

  std::string whole() const {
    const std::string where = line_of(report_.place);
    std::string message = formatted("{}{}{} {} in {}", where, where.empty() ? "" : ": ",
                                    kernel_.name, event(), thread_of(report_.place));
    if (report_.fault != GA_FAULT_RACE) return message;
    const std::string other = line_of(report_.other);
    return formatted("{}, and {} {} it{}{}, with nothing to order the two", message,
                     thread_of(report_.other), verb_of(report_.other), other.empty() ? "" : " at ",
                     other);
  }

private:
  std::string event() const {
    const std::string_view verb = verb_of(report_.place);
    switch (report_.fault) {
    case GA_FAULT_ASSERT: return formatted("failed the assertion `{}`", condition());
    case GA_FAULT_TRAP: return "trapped";
    case GA_FAULT_INDEX:
      return formatted("used index {} on axis {} of {}, which has {},", report_.offset,
                       report_.bytes, param_ ? object() : "a view", report_.bounds.size);
    case GA_FAULT_MISALIGNED:
      return formatted("{} {} bytes at {}, an address that is no multiple of {},", verb,
                       report_.bytes, byte(), report_.bytes);
    case GA_FAULT_RACE: return formatted("{} {}", verb, elements());
    case GA_FAULT_UNWRITTEN: return formatted("read {}, which nothing has written,", elements());
    default: return formatted("{} {}, {},", verb, elements(), extent());
    }
  }

  size_t element_size() const {
    if (param_ && param_->struct_bytes != 0) return param_->struct_bytes;
    if (!param_ || !param_->is_pointer() || param_->typecode == GA_OPAQUE) return report_.element;
    return type_of(param_->typecode).size;
  }

  bool has_start() const {
    return report_.object != GA_OBJECT_NONE && report_.object != GA_OBJECT_SHARED;
  }

  std::string byte() const {
    if (has_start()) return formatted("byte {} of {}", report_.offset, object());
    return formatted("{}address {:#x}", report_.object == GA_OBJECT_SHARED ? "the shared " : "",
                     static_cast<uint64_t>(report_.offset));
  }

  int64_t index_of(int64_t offset) const {
    return offset / element_ - (offset % element_ < 0 ? 1 : 0);
  }

  std::string elements() const {
    if (!has_start()) return formatted("{} bytes at {}", report_.bytes, byte());
    const int64_t first = index_of(report_.offset);
    const int64_t last = first + index_of(report_.offset - first * element_ + report_.bytes - 1);
    return last > first ? formatted("elements {} to {} of {}", first, last, object())
                        : formatted("element {} of {}", first, object());
  }

  std::string extent() const {
    if (report_.object == GA_OBJECT_SHARED) return "which is outside the block's shared memory";
    if (!has_start()) return "which is in no live array";
    const ga_bounds &bounds = report_.bounds;
    std::string own = formatted("which has {}", bounds.size / static_cast<size_t>(element_));
    if (bounds.total == bounds.size) return own;
    const auto before = static_cast<int64_t>(bounds.before);
    return formatted("{} and is a view of an array that reaches from {} to {}", own,
                     -(before / element_),
                     (static_cast<int64_t>(bounds.total) - before) / element_ - 1);
  }

  std::string object() const {
    if (param_ && param_->name.empty())
      return formatted("argument {}", param_ - kernel_.params.data());
    if (param_) return formatted("`{}`", param_->name);
    if (report_.object == GA_OBJECT_DYNAMIC_SHARED) return "the dynamic shared memory";
    if (report_.object == GA_OBJECT_PRIVATE) return "the thread's own arrays";
    return formatted("`{}`", text(report_.name));
  }

  std::string_view condition() const {
    const std::string_view own(report_.text, strnlen(report_.text, sizeof report_.text));
    return own.empty() ? text(report_.name) : own;
  }

  std::string_view text(size_t number) const {
    return number < texts_.size() ? std::string_view(texts_[number]) : "?";
  }

  std::string line_of(const ga_fault_place &place) const {
    const std::string_view file = text(place.file);
    return place.line == 0 ? "" : formatted("{}:{}", file.substr(file.rfind('/') + 1), place.line);
  }

  static std::string_view verb_of(const ga_fault_place &place) {
    return place.access == GA_ACCESS_READ    ? "read"
           : place.access == GA_ACCESS_WRITE ? "wrote"
                                             : "atomically changed";
  }

  static std::string thread_of(const ga_fault_place &place) {
    return formatted("thread ({}, {}, {}) of block ({}, {}, {})", place.thread[0], place.thread[1],
                     place.thread[2], place.block[0], place.block[1], place.block[2]);
  }

  const ga_fault_report &report_;
  const Signature &kernel_;
  const std::vector<std::string> &texts_;
  const Param *param_ = nullptr;
  int64_t element_;
};

} // namespace

std::string fault_message(const ga_fault_report &report, const Signature &kernel,
                          const std::vector<std::string> &texts) {
  return FaultWords(report, kernel, texts).whole();
}

} // namespace ga
