#include "core/compile/binary_file.hpp"

#include "core/compile/binary_fields.hpp"
#include "core/compile/byte_coding.hpp"
#include "core/digest.hpp"

namespace ga {
namespace {

constexpr std::string_view binary_magic = "GPUARRAY";
constexpr uint64_t binary_version = 1;
constexpr size_t binary_header_size = 8 + 8 + 8 + 32;

} // namespace

bool is_binary_file(std::string_view bytes) {
  return binary_magic.starts_with(bytes.substr(0, binary_magic.size()));
}

std::string encode_binary(const Binary &binary) {
  const std::string body = encode_fields(binary);
  Encoder file{std::string(binary_magic)};
  file.field(binary_version);
  file.field(body.size());
  return file.bytes + digest(body) + body;
}

Binary decode_binary(std::string_view bytes, std::string_view name) {
  Decoder file{bytes, name};
  Decoder header{file.take(binary_header_size), name};
  if (header.take(binary_magic.size()) != binary_magic)
    fail(GA_VALUE_ERROR, "{} is not a saved program", name);
  if (const uint64_t version = header.number(); version != binary_version)
    fail(GA_VALUE_ERROR, "{} has format version {}, and this library reads version {}", name,
         version, binary_version);
  const std::string_view body = file.take(header.number());
  if (digest(body) != header.rest || !file.rest.empty())
    fail(GA_VALUE_ERROR, "{} is damaged: its checksum does not match", name);
  return decode_fields(body, name);
}

} // namespace ga
