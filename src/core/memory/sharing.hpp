// Memory that the host or another library uses too, with work that this library does not see.
#pragma once

#include "core/memory/ordering.hpp"

namespace ga {

/// One such user. It is on its history's list for as long as it lives.
class Sharer {
public:
  /// `flags` are GA_SHARE_* bits. `outer` is the user that the same buffer had already, if any.
  /// `returns_to_owner` says that the memory is not the library's.
  Sharer(Context &context, History &history, Stream *stream, int flags, bool returns_to_owner,
         std::shared_ptr<Sharer> outer);
  Sharer(const Sharer &) = delete;
  Sharer &operator=(const Sharer &) = delete;
  ~Sharer();

  /// These two come before and after work is queued on `stream`, and need the context's lock.
  static void follow_all(Stream &stream, std::span<const Access> accesses);
  static void hold_all(Stream &stream, std::span<const Access> accesses, Mark mark) noexcept;

private:
  bool blocks_reset() const;

  Context &context_;
  History &history_;
  Ref<Stream> stream_;
  int flags_;
  bool returns_to_owner_;
  std::shared_ptr<Sharer> outer_;
  Sharer *next_ = nullptr;
};

/// Whether memory that was lent can be used again without the driver's freeing it first.
bool can_follow_borrowers(const Context &context);

/// The threads that have queued work which their caller must not overtake. The wait needs the
/// context's lock to be free, so it comes as the call ends.
inline std::atomic<unsigned> threads_owing_waits{0};
void pay_owed_waits();

} // namespace ga
