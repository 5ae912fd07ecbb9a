#include "core/device/trace_json.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

namespace ga {
namespace {

/// An object's destructor allocates unless it is empty, and would end a process that has no memory.
struct Record {
  using Json = nlohmann::ordered_json;

  Record() = default;
  Record(const Record &) = delete;
  Record &operator=(const Record &) = delete;
  ~Record() {
    for (Json &field : fields) field.clear();
    fields.clear();
  }

  Json &arguments() { return fields["args"] = Json::object(); }
  std::string text() const { return fields.dump(-1, ' ', true, Json::error_handler_t::replace); }

  Json fields = Json::object();
};

double microseconds(double seconds) { return std::round(seconds * 1e9) / 1e3; }

} // namespace

std::string span_json(const SpanRecord &span) {
  Record record;
  record.fields["ph"] = "X";
  record.fields["cat"] = span.category;
  record.fields["name"] = span.name;
  record.fields["pid"] = span.track;
  record.fields["tid"] = span.row;
  record.fields["ts"] = microseconds(span.start);
  record.fields["dur"] = microseconds(span.seconds);
  if (span.bytes != 0) record.arguments()["bytes"] = span.bytes;
  return record.text();
}

std::string track_json(size_t track, std::string_view name) {
  Record record;
  record.fields["ph"] = "M";
  record.fields["name"] = "process_name";
  record.fields["pid"] = track;
  record.arguments()["name"] = name;
  return record.text();
}

} // namespace ga
