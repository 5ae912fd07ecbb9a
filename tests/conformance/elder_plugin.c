/** @file A plugin that was built against the first release's backend.h keeps working. */
#include "harness/harness.h"

static void release_graph(void *graph) { gpugraph_release(graph); }

static void restore_context(void *earlier) { context = earlier; }

CHILD(runs_on_the_elder_plugin) {
  defer(restore_context, context);
  context = new_context(format("elder%s", device_id + strcspn(device_id, "0123456789")));
  GpuKernel *add = kernel("add");
  gpudata *out = zeros(4);
  run(add, 1, ARGS(SIZE(1), UINT(5), out));
  assert_int_equal(first_word(out), 5);
  FAILS(call_once(add, ARGS(SIZE(1), NULL, out)), GA_VALUE_ERROR, "argument 1");

  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  defer(release_graph, graph);
  run(add, 1, ARGS(SIZE(1), UINT(2), out));
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(out), 7);
}

TEST(a_plugin_of_the_first_release_builds_launches_and_replays) {
  skip_unless(on_cuda() || on_opencl(), "the first release gave a plugin no front end");
  RUN_CHILD("runs_on_the_elder_plugin", with_plugins(data_file("elder")),
            format("ELDER_WRAPS=%s", plugin_of_device()), "GPUARRAY_CACHE_PATH=off");
}
