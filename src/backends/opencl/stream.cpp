#include "backends/opencl/driver.hpp"
#include "backends/opencl/loader.hpp"

namespace ga::opencl {
namespace {

// Events can be timed only on a queue that profiles.
void stream_new(ga_context handle, int priority, int, ga_stream *stream) {
  const Context &context = Context::of(handle);
  const cl_queue_properties urgent[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
                                        CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, 0};
  cl_int result = CL_SUCCESS;
  *stream = priority > 0 ? later_calls().make_queue(context.native(), context.device.native()(),
                                                    urgent, &result)
                         : clCreateCommandQueue(context.native(), context.device.native()(),
                                                CL_QUEUE_PROFILING_ENABLE, &result);
  check(result, "making a stream");
}

void stream_free(ga_context, ga_stream stream) {
  clReleaseCommandQueue(static_cast<cl_command_queue>(stream));
}

void stream_check(ga_context context, ga_stream stream, int *priority) {
  if (!stream) fail(GA_VALUE_ERROR, "the cl_command_queue is NULL");
  const cl::CommandQueue queue(static_cast<cl_command_queue>(stream), true);
  if (queue.getInfo<CL_QUEUE_CONTEXT>()() != Context::of(context).native())
    fail(GA_VALUE_ERROR, "the cl_command_queue belongs to another cl_context");
  if (queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    fail(GA_VALUE_ERROR, "the cl_command_queue runs out of order, and a stream runs in order");
  *priority = 0;
}

void stream_sync(ga_context context, ga_stream stream) {
  Context::of(context).finish(stream, "waiting for a stream");
}

void stream_wait(ga_context, ga_stream stream, ga_event event) {
  const cl_event events[] = {static_cast<cl_event>(event)};
  check(clEnqueueBarrierWithWaitList(static_cast<cl_command_queue>(stream), 1, events, nullptr),
        "ordering two streams");
}

void event_record(ga_context, ga_stream stream, int, ga_event *event) {
  auto *queue = static_cast<cl_command_queue>(stream);
  cl::Event made;
  check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &made()), "recording an event");
  // Until then the driver may hold the work back, and a poll or another queue would wait for ever.
  check_wait(clFlush(queue), "recording an event");
  *event = std::exchange(made(), nullptr);
}

void event_free(ga_context, ga_event event) { clReleaseEvent(static_cast<cl_event>(event)); }

void event_poll(ga_context, ga_event event, int *done) {
  cl_int status = CL_QUEUED;
  check_wait(clGetEventInfo(static_cast<cl_event>(event), CL_EVENT_COMMAND_EXECUTION_STATUS,
                            sizeof status, &status, nullptr),
             "polling an event");
  if (status < 0) check_wait(status, "polling an event");
  *done = status == CL_COMPLETE;
}

void event_wait(ga_context, ga_event event) {
  const cl_event events[] = {static_cast<cl_event>(event)};
  check_wait(clWaitForEvents(1, events), "waiting for an event");
}

void event_elapsed(ga_context, ga_event start, ga_event end, double *seconds) {
  const auto nanoseconds = [](ga_event event) {
    cl_long time = 0;
    const cl_int result = clGetEventProfilingInfo(
        static_cast<cl_event>(event), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
    if (result == CL_PROFILING_INFO_NOT_AVAILABLE)
      fail(GA_DEVSUP_ERROR,
           "the event's queue was made without CL_QUEUE_PROFILING_ENABLE, so it has no time");
    check(result, "timing an event");
    return time;
  };
  *seconds = static_cast<double>(nanoseconds(end) - nanoseconds(start)) / 1e9;
}

} // namespace

void add_stream_functions(ga_backend &table) {
  table.stream_new = entry<stream_new>;
  table.stream_free = stream_free;
  table.stream_check = entry<stream_check>;
  table.stream_sync = entry<stream_sync>;
  table.stream_wait = entry<stream_wait>;
  table.event_record = entry<event_record>;
  table.event_free = event_free;
  table.event_poll = entry<event_poll>;
  table.event_wait = entry<event_wait>;
  table.event_elapsed = entry<event_elapsed>;
}

} // namespace ga::opencl
