// The owner of one driver handle.
#pragma once

#include <gpuarray/backend.h>

#include <mutex>
#include <shared_mutex>

namespace ga {

class Resource;

/// The handles of one context, so that a reset can free them while their owners live on.
class ResourceList {
public:
  ga_context native = nullptr;

  /// While this is held, no handle of the list is freed by a reset.
  std::shared_lock<std::shared_mutex> pin() { return std::shared_lock(gate_); }
  /// Newest first, since a handle may depend on an older one.
  void free_all() noexcept;
  /// Needs pin().
  bool is_freed() const { return is_freed_; }

private:
  friend class Resource;
  std::shared_mutex gate_;
  std::mutex links_;
  Resource *newest_ = nullptr;
  bool is_freed_ = false;
};

/// Starts empty, so that nothing can fail between making a handle and owning it.
class Resource {
public:
  /// With a null `free` the handle is only borrowed.
  Resource(ResourceList &list, ga_free free);
  Resource(const Resource &) = delete;
  Resource &operator=(const Resource &) = delete;
  ~Resource();

  void *get() const { return handle_; }
  /// Where the backend puts the handle.
  void **out() { return &handle_; }

private:
  friend class ResourceList;
  void free() noexcept;

  ResourceList &list_;
  ga_free free_;
  void *handle_ = nullptr;
  Resource *older_ = nullptr;
  Resource *newer_ = nullptr;
};

} // namespace ga
