// The members of structs: the core's guess of their names, and the report of their layout.
#pragma once

#include <gpuarray/backend.h>

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace ga::plugin {

/// By the name of a struct, paths such as "at.x" and "ids[0]".
using LikelyMembers = std::map<std::string, std::vector<std::string>>;

inline LikelyMembers likely_members(const char *const *lines) {
  LikelyMembers structs;
  for (; *lines; ++lines) {
    std::istringstream words(*lines);
    words.exceptions(std::ios::badbit);
    std::string name;
    words >> name;
    std::vector<std::string> &paths = structs[name];
    for (std::string path; words >> path;) paths.push_back(path);
  }
  return structs;
}

struct Member {
  std::string name;
  size_t offset = 0;
  size_t size = 0;
  int typecode = GA_OPAQUE;
};

/// For the parameter that was reported last.
inline void report_members(const std::vector<Member> &members, const ga_sink &sink) {
  for (const Member &member : members) {
    const gpufield field{sizeof field,  nullptr,     member.name.c_str(),
                         member.offset, member.size, member.typecode};
    sink.field(sink.self, &field);
  }
}

} // namespace ga::plugin
