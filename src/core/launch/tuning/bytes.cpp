#include "core/launch/tuning/bytes.hpp"

#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

namespace ga {

void put(const Bytes &to, const Bytes &from, size_t size) {
  if (size != 0)
    submit({to.buffer, to.offset, from.buffer, from.offset, size, from.value}, default_order);
}

Bytes trial_memory(Context &context, size_t size, int flags) {
  try {
    return {Buffer::allocate(context, size, flags)};
  } catch (const Error &error) {
    fail(error.code(),
         "tuning runs on copies, which take twice the size of each input and up to four times "
         "that of each output: {}",
         error.what());
  }
}

Bytes copy_of(const Bytes &bytes, size_t size) {
  Bytes copy = trial_memory(bytes.buffer->context(), size);
  put(copy, bytes, size);
  return copy;
}

void fetch(std::string &host, const Bytes &bytes, size_t size) {
  if (!bytes.buffer) {
    host.assign(size, static_cast<char>(bytes.value));
    return;
  }
  host.resize(size);
  read(host.data(), *bytes.buffer, bytes.offset, size);
}

} // namespace ga
