#include "stream.hpp"

#include <algorithm>
#include <optional>

namespace fake {
namespace {

constexpr int most_urgent = -5;

struct Event {
  using Handle = CUevent;
  static constexpr const char *kind = "event";

  bool is_timed;
  Owner owner{kind};
  std::optional<Moment> moment{};

  /// The driver takes one that was never recorded as done, and so orders nothing.
  const Moment &recorded() const {
    if (!moment) misuse("the event was never recorded");
    return *moment;
  }
};

const Moment &mark(CUstream stream, const Moment &after = {}) {
  check_current(stream);
  return submit(stream, {"a mark"}, after);
}

} // namespace

CUcontext context_of(CUstream stream) {
  return is_null(stream) ? current_handle() : Handles<Stream>::at(stream).owner.handle();
}

void check_current(CUstream stream) {
  if (is_null(stream))
    current_handle();
  else
    use<Stream>(stream);
}

const Moment &submit(CUstream handle, Work work, const Moment &after) {
  Context &context = Handles<Context>::at(context_of(handle));
  Stream *stream = is_null(handle) ? nullptr : &Handles<Stream>::at(handle);
  Moment &end = stream ? stream->end : context.null_end;
  end.join(after);
  end.join(context.start);
  if (!stream) end.join(context.blocking_end);
  if (stream && stream->is_blocking) end.join(context.null_end);
  queue(stream ? stream->lane : context.null_lane, end, std::move(work));
  if (stream && stream->is_blocking) context.blocking_end.join(end);
  context.end.join(end);
  return end;
}

DRIVER_CALL(cuCtxGetStreamPriorityRange, 5050, int *least, int *greatest) {
  const Call call;
  current();
  *least = 0;
  *greatest = most_urgent;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamCreateWithPriority, 5050, CUstream *stream, unsigned flags, int priority) {
  const Call call;
  *stream = Handles<Stream>::add(
      {!(flags & CU_STREAM_NON_BLOCKING), std::clamp(priority, most_urgent, 0)});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamCreate, 2000, CUstream *stream, unsigned flags) {
  return cuStreamCreateWithPriority_v5050(stream, flags, 0);
}

DRIVER_CALL(cuStreamDestroy, 4000, CUstream stream) {
  const Call call;
  return destroy<Stream>(stream);
}

DRIVER_CALL(cuStreamGetCtx, 9020, CUstream stream, CUcontext *context) {
  const Call call;
  *context = context_of(stream);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamGetPriority, 5050, CUstream stream, int *priority) {
  const Call call;
  *priority = is_null(stream) ? 0 : use<Stream>(stream).priority;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamSynchronize, 2000, CUstream stream) {
  Call call;
  return wait(call, mark(stream));
}

DRIVER_CALL(cuStreamWaitEvent, 3020, CUstream stream, CUevent event, unsigned) {
  const Call call;
  mark(stream, Handles<Event>::at(event).recorded());
  return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12050
DRIVER_CALL(cuCtxRecordEvent, 12050, CUcontext context, CUevent event) {
  const Call call;
  use<Event>(event).moment = Handles<Context>::at(context).end;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxWaitEvent, 12050, CUcontext context, CUevent event) {
  const Call call;
  Handles<Context>::at(context).start.join(Handles<Event>::at(event).recorded());
  return CUDA_SUCCESS;
}
#endif

// No stream of the fake is ever captured.
DRIVER_CALL(cuStreamIsCapturing, 10000, CUstream stream, CUstreamCaptureStatus *status) {
  const Call call;
  check_current(stream);
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuThreadExchangeStreamCaptureMode, 10010, CUstreamCaptureMode *mode) {
  thread_local CUstreamCaptureMode own = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::swap(own, *mode);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventCreate, 2000, CUevent *event, unsigned flags) {
  const Call call;
  *event = Handles<Event>::add({!(flags & CU_EVENT_DISABLE_TIMING)});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventDestroy, 4000, CUevent event) {
  const Call call;
  return destroy<Event>(event);
}

DRIVER_CALL(cuEventRecord, 2000, CUevent event, CUstream stream) {
  const Call call;
  use<Event>(event).moment = mark(stream);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuEventQuery, 2000, CUevent event) {
  const Call call;
  return poll(use<Event>(event).recorded());
}

DRIVER_CALL(cuEventSynchronize, 2000, CUevent event) {
  Call call;
  return wait(call, use<Event>(event).recorded());
}

DRIVER_CALL(cuEventElapsedTime, 2000, float *milliseconds, CUevent start, CUevent end) {
  const Call call;
  for (CUevent event : {start, end}) {
    if (!use<Event>(event).is_timed) misuse("the event was made without timing");
    if (const CUresult result = poll(use<Event>(event).recorded())) return result;
  }
  const auto span = use<Event>(end).recorded().time - use<Event>(start).recorded().time;
  *milliseconds = std::chrono::duration<float, std::milli>(span).count();
  return CUDA_SUCCESS;
}

} // namespace fake
