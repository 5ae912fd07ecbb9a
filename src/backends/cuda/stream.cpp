#include "backends/cuda/driver.hpp"

namespace ga::cuda {
namespace {

// The driver's priorities count down from 0.
void stream_new(ga_context context, int priority, int is_default, ga_stream *stream) {
  const Current current(context);
  CUstream made = nullptr;
  check(driver.cuStreamCreateWithPriority(
            &made, is_default ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING, -priority),
        "making a stream");
  *stream = made;
}

void stream_free(ga_context context, ga_stream stream) {
  const Current current(context);
  driver.cuStreamDestroy(static_cast<CUstream>(stream));
}

void stream_check(ga_context context, ga_stream stream, int *priority) {
  if (stream == CU_STREAM_PER_THREAD)
    fail(GA_VALUE_ERROR, "the per-thread default stream is another stream in each thread, so its "
                         "work cannot be ordered; use a stream that has a handle of its own");
  const Current current(context);
  CUcontext owner = nullptr;
  check(driver.cuStreamGetCtx(static_cast<CUstream>(stream), &owner), "inspecting the stream");
  if (owner != Context::of(context).native())
    fail(GA_VALUE_ERROR, "the CUstream belongs to another CUcontext");
  check(driver.cuStreamGetPriority(static_cast<CUstream>(stream), priority),
        "inspecting the stream");
  *priority = -*priority;
}

void stream_sync(ga_context context, ga_stream stream) {
  const Current current(context);
  const OutsideCaptures outside;
  check(driver.cuStreamSynchronize(static_cast<CUstream>(stream)), "waiting for a stream");
}

void stream_wait(ga_context context, ga_stream stream, ga_event event) {
  const Current current(context);
  check(driver.cuStreamWaitEvent(static_cast<CUstream>(stream), static_cast<CUevent>(event), 0),
        "ordering two streams");
}

void event_record(ga_context context, ga_stream stream, int timed, ga_event *event) {
  const Current current(context);
  CUevent made = nullptr;
  check(driver.cuEventCreate(&made, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
        "making an event");
  const CUresult recorded = driver.cuEventRecord(made, static_cast<CUstream>(stream));
  if (recorded != CUDA_SUCCESS) driver.cuEventDestroy(made);
  check(recorded, "recording an event");
  *event = made;
}

void event_free(ga_context context, ga_event event) {
  const Current current(context);
  driver.cuEventDestroy(static_cast<CUevent>(event));
}

void event_poll(ga_context context, ga_event event, int *done) {
  const Current current(context);
  const OutsideCaptures outside;
  const CUresult result = driver.cuEventQuery(static_cast<CUevent>(event));
  *done = result != CUDA_ERROR_NOT_READY;
  if (*done) check(result, "polling an event");
}

void event_wait(ga_context context, ga_event event) {
  const Current current(context);
  const OutsideCaptures outside;
  check(driver.cuEventSynchronize(static_cast<CUevent>(event)), "waiting for an event");
}

void event_elapsed(ga_context context, ga_event start, ga_event end, double *seconds) {
  const Current current(context);
  float milliseconds = 0;
  check(driver.cuEventElapsedTime(&milliseconds, static_cast<CUevent>(start),
                                  static_cast<CUevent>(end)),
        "timing two events");
  *seconds = milliseconds / 1e3;
}

} // namespace

void add_stream_functions(ga_backend &table) {
  table.stream_new = entry<stream_new>;
  table.stream_free = quiet_entry<stream_free>;
  table.stream_check = entry<stream_check>;
  table.stream_sync = entry<stream_sync>;
  table.stream_wait = entry<stream_wait>;
  table.event_record = entry<event_record>;
  table.event_free = quiet_entry<event_free>;
  table.event_poll = entry<event_poll>;
  table.event_wait = entry<event_wait>;
  table.event_elapsed = entry<event_elapsed>;
}

} // namespace ga::cuda
