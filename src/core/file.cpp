#include "core/file.hpp"

#include "core/error.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>

namespace ga {
namespace {

class Descriptor {
public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

private:
  int number_;
};

[[noreturn]] void fail_on_file(const char *verb, const std::string &path, int cause) {
  fail(GA_SYS_ERROR, "cannot {} {}: {}", verb, path, std::strerror(cause));
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

bool is_own(const struct stat &status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string read_whole(const std::string &path, size_t limit, bool must_be_own) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail_on_file("read", path, errno);
  if (must_be_own && !is_own(status))
    fail(GA_SYS_ERROR, "cannot trust {}: another user can write it", path);
  std::string bytes;
  std::array<char, 16384> piece;
  // A pipe has no size, so the bytes are counted too.
  while (static_cast<size_t>(status.st_size) <= limit && bytes.size() <= limit) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), piece.data(), piece.size()));
    if (count < 0) fail_on_file("read", path, errno);
    if (count == 0) return bytes;
    bytes.append(piece.data(), static_cast<size_t>(count));
  }
  fail(GA_XLARGE_ERROR, "{} is larger than the limit of {} bytes", path, limit);
}

} // namespace

std::string read_file(const std::string &path, size_t limit) {
  return read_whole(path, limit, false);
}

std::string read_own_file(const std::string &path, size_t limit) {
  return read_whole(path, limit, true);
}

void make_private_folders(const std::string &path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    if (mkdir(folder.c_str(), S_IRWXU) == 0) continue;
    if (const int cause = errno; access(folder.c_str(), F_OK) != 0)
      fail_on_file("make the folder", folder, cause);
  }
}

bool is_own_folder(const std::string &path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && is_own(status);
}

void write_file(const std::string &path, std::string_view bytes, mode_t mode, Flush flush) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    fail(GA_SYS_ERROR, "cannot write {}: it exists, and is not a plain file", path);
  const std::string draft = formatted("{}.tmp{}{}", path, gettid(),
                                      std::chrono::system_clock::now().time_since_epoch().count());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file.get() < 0) fail_on_file("write", path, errno);
  if (write_all(file.get(), bytes) && (flush == Flush::no || fsync(file.get()) == 0) &&
      rename(draft.c_str(), path.c_str()) == 0)
    return;
  const int cause = errno;
  unlink(draft.c_str());
  fail_on_file("write", path, cause);
}

void with_file_locked(const std::string &path, const std::function<void()> &action) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0 || TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0)
    fail_on_file("lock", path, errno);
  action();
}

} // namespace ga
