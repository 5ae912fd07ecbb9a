#include "core/compile/disk_cache.hpp"

#include "core/compile/binary_file.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/folder.hpp"
#include "core/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

namespace ga {
namespace {

namespace fs = std::filesystem;

fs::path default_cache_root() {
  if (fs::path chosen = environment("GPUARRAY_CACHE_PATH"); !chosen.empty()) return chosen;
  if (const fs::path base = environment("XDG_CACHE_HOME"); base.is_absolute())
    return base / "gpuarray";
  if (const fs::path home = environment("HOME"); home.is_absolute())
    return home / ".cache/gpuarray";
  return "off";
}

/// The bytes that may still be added to each folder before it is measured again. Other processes
/// add to it too, so this is never more than a part of the limit.
struct CacheHeadroom {
  std::mutex mutex;
  std::map<std::pair<std::string, size_t>, size_t> bytes;
};

} // namespace

DiskCache::DiskCache(const std::optional<std::string> &root) {
  const fs::path chosen = root && !root->empty() ? fs::path(*root) : default_cache_root();
  std::error_code no_working_directory;
  if (chosen != "off") folder_ = fs::absolute(chosen / "programs-v1", no_working_directory);
  const std::string limit = environment("GPUARRAY_CACHE_LIMIT");
  const auto [end, problem] = std::from_chars(limit.data(), limit.data() + limit.size(), limit_);
  if (!limit.empty() && (problem != std::errc() || *end != '\0'))
    fail(GA_VALUE_ERROR, "GPUARRAY_CACHE_LIMIT is \"{}\", and not a number of bytes", limit);
}

// Entries are code, so nothing that someone else can write is used. The file is checked as well as
// its folder, which whoever can write the folder above might swap meanwhile.
std::optional<Binary> DiskCache::load(const std::string &key) const noexcept {
  std::optional<Binary> found;
  succeeds([&] {
    const std::string path = folder_ + "/" + key;
    if (!is_own_folder(folder_) || access(path.c_str(), R_OK) != 0) return;
    Binary binary = decode_binary(read_own_file(path, max_binary_size), path);
    if (binary.key != key) return;
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    found = std::move(binary);
  });
  return found;
}

void DiskCache::store(const Binary &binary) const noexcept {
  if (folder_.empty()) return;
  succeeds([&] {
    make_private_folders(folder_);
    const std::string bytes = encode_binary(binary);
    if (!is_own_folder(folder_) || bytes.size() > limit_) return;
    write_file(folder_ + "/" + binary.key, bytes, S_IRUSR | S_IWUSR);
    evict(bytes.size());
  });
}

std::vector<DiskCache::Entry> DiskCache::entries() const {
  std::vector<Entry> found;
  if (!is_own_folder(folder_)) return found;
  for (const std::string &path : paths_in(folder_)) {
    struct stat status {};
    if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      found.push_back({path, static_cast<size_t>(status.st_size),
                       static_cast<double>(status.st_mtim.tv_sec) +
                           1e-9 * static_cast<double>(status.st_mtim.tv_nsec)});
  }
  return found;
}

// The drafts of killed writers count as entries that are never used, so they go in their turn.
void DiskCache::evict(size_t added) const {
  auto &headroom = immortal<CacheHeadroom>();
  const std::lock_guard lock(headroom.mutex);
  size_t &room = headroom.bytes[{folder_, limit_}];
  if (added <= room) {
    room -= added;
    return;
  }
  auto all = entries();
  std::sort(all.begin(), all.end(),
            [](const Entry &a, const Entry &b) { return a.last_used > b.last_used; });
  size_t total = 0;
  for (const Entry &entry : all)
    if ((total += entry.size) > limit_) unlink(entry.path.c_str());
  room = (limit_ - std::min(total, limit_)) / 16;
}

void DiskCache::clear() const {
  for (const Entry &entry : entries())
    if (unlink(entry.path.c_str()) != 0 && errno != ENOENT)
      fail(GA_SYS_ERROR, "cannot remove {}: {}", entry.path, std::strerror(errno));
}

} // namespace ga
