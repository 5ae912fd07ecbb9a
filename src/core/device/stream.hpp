// A queue of work that runs in order.
#pragma once

#include "core/device/context.hpp"

struct gpustream {};

namespace ga {

class Event;

class Stream : public gpustream, public Counted<Stream> {
public:
  static Ref<Stream> make(Context &context, int priority);
  static Ref<Stream> wrap(Context &context, ga_stream native);
  /// Needs the context's lock.
  static std::unique_ptr<Stream> make_default(Context &context);

  Stream(Context &context, std::shared_ptr<Resource> native, int priority, bool is_default);
  ~Stream();

  Context &context() const { return context_; }
  Lane &lane() const { return lane_; }
  ga_stream native() const { return native_; }
  int priority() const { return priority_; }

  /// Whether its work goes into a graph of another library's, and does not run.
  bool is_captured() const { return lane_.is_foreign && context_.timeline().is_captured(native_); }

  /// The caller was lent this stream, and has no reference to release.
  void mark_as_lent() { is_lent_ = true; }
  bool is_lent() const { return is_lent_; }

  /// Fails unless the stream belongs to `context`.
  void check_context(const Context &context) const {
    if (&context != &context_) fail(GA_VALUE_ERROR, "the stream belongs to another context");
  }

  void sync();
  void wait(Event &event);
  Ref<Event> record();

private:
  Context &context_;
  Ref<Context> owner_; ///< Empty for the default stream, which the context owns.
  ga_stream native_;
  int priority_;
  bool is_lent_;
  Lane &lane_;
};

} // namespace ga
