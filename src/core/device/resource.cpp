#include "core/device/resource.hpp"

#include <utility>

namespace ga {

void ResourceList::free_all() noexcept {
  const std::scoped_lock lock(gate_, links_);
  for (Resource *resource = newest_; resource; resource = resource->older_) resource->free();
  is_freed_ = true;
}

Resource::Resource(ResourceList &list, ga_free free) : list_(list), free_(free) {
  const std::lock_guard lock(list_.links_);
  older_ = std::exchange(list_.newest_, this);
  if (older_) older_->newer_ = this;
}

Resource::~Resource() {
  const auto pinned = list_.pin();
  free();
  const std::lock_guard lock(list_.links_);
  (newer_ ? newer_->older_ : list_.newest_) = older_;
  if (older_) older_->newer_ = newer_;
}

void Resource::free() noexcept {
  if (handle_ && free_) free_(list_.native, std::exchange(handle_, nullptr));
}

} // namespace ga
