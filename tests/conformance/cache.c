/** @file The cache of compiled programs, in memory and across processes. */
#include "harness/harness.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static gpucache_info cache(void) {
  gpucache_info info = {.struct_size = sizeof info};
  OK(gpuprogram_cache_info(&info));
  return info;
}

/** Builds a kernel, checks its result where there is a device, and tells where it came from. */
static char origin_of(uint32_t value) {
  const gpucache_info before = cache();
  gpuprogram *program = build(SOURCE(STRING(format(VALUE_KERNEL("%u"), value))));
  OK(gpuprogram_wait(program));
  if (context) assert_int_equal(value_of(program), value);
  const gpucache_info after = cache();
  if (after.compiles > before.compiles) return 'c';
  if (after.disk_hits > before.disk_hits) return 'd';
  return after.memory_hits > before.memory_hits ? 'm' : '-';
}

/** STEPS has pairs of a digit to build and its origin: (c)ompiler, (d)isk, (m)emory or (?) any. */
CHILD(builds_steps) {
  for (const char *step = setting("STEPS"); *step; step += 2) {
    const char origin = origin_of(step[0] - '0');
    CHECK(step[1] == '?' || step[1] == origin, "%.2s of %s came from %c", step, setting("STEPS"),
          origin);
  }
}

static Child start_steps(const char *child, const char *steps, const char *extra) {
  return start_child(child, LIST(format("STEPS=%s", steps),
                                 format("GPUARRAY_CACHE_PATH=%s", scratch("cache")), extra));
}

static void run_steps(const char *steps, const char *extra) {
  finish_child(start_steps("builds_steps", steps, extra));
}

static const char **entries(void) { return files_matching(format("%s/*/*", scratch("cache"))); }

static size_t size_of(const char *path) {
  struct stat info;
  assert_int_equal(stat(path, &info), 0);
  return info.st_size;
}

static mode_t mode_of(const char *path) {
  struct stat info;
  assert_int_equal(stat(path, &info), 0);
  return info.st_mode & 0777;
}

TEST(build_is_kept_in_memory_and_for_later_processes) {
  run_steps("1c1m", NULL);
  run_steps("1d1m", NULL);
}

TEST(damaged_entry_costs_a_build_and_is_replaced) {
  run_steps("1c", NULL);
  const char *entry = entries()[0];
  size_t size = 0;
  char *bytes = read_file(entry, &size);
  write_bytes(entry, bytes, size / 2);
  run_steps("1c", NULL);
  bytes[size * 2 / 3] ^= 1;
  write_bytes(entry, bytes, size);
  run_steps("1c", NULL);
  run_steps("1d", NULL);
}

TEST(processes_build_one_kernel_at_once_while_one_is_killed) {
  Child children[3];
  for (size_t i = 0; i < COUNT(children); i++)
    children[i] = start_steps("builds_steps", "1?", NULL);
  while (!entries()[0] && waitpid(children[0].pid, NULL, WNOHANG) == 0) usleep(2000);
  if (waitpid(children[0].pid, NULL, WNOHANG) == 0) {
    kill(children[0].pid, SIGKILL);
    child_status(children[0]);
  }
  for (size_t i = 1; i < COUNT(children); i++) finish_child(children[i]);
  run_steps("1d", NULL);
}

TEST(builds_that_differ_only_in_a_boundary_or_option_stay_apart) {
  const char *text = VALUE_KERNEL("\n#include \"a.h\"\n*\n#include \"b.h\"\n+ EXTRA");
  const struct {
    const char *a, *b, *option;
    uint32_t result;
  } cases[] = {
      {"1", "23", "-DEXTRA=0", 23}, {"12", "3", "-DEXTRA=0", 36}, {"12", "3", "-DEXTRA=1", 37}};
  for (size_t i = 0; i < COUNT(cases); i++)
    assert_int_equal(
        value_of(build(SOURCE(STRING(text), .headers = LIST("a.h", cases[i].a, "b.h", cases[i].b),
                              .options = LIST(cases[i].option)))),
        cases[i].result);
}

TEST(options_in_a_drivers_environment_are_part_of_the_key) {
  skip_unless(on_opencl(), "only OpenCL drivers take options from the environment");
  run_steps("1c", NULL);
  run_steps("1c", "POCL_EXTRA_BUILD_FLAGS=-DEXTRA");
}

HOST_TEST(builds_for_other_devices_or_modes_stay_apart) {
  skip_without_nvrtc();
  const size_t before = cache().compiles;
  const char *text = VALUE_KERNEL("401");
  OK(gpuprogram_wait(build(SOURCE(STRING(text), .target = "sm_80"))));
  OK(gpuprogram_wait(build(SOURCE(STRING(text), .target = "sm_90"))));
  OK(gpuprogram_wait(build(SOURCE(STRING(text), .flags = GA_PROGRAM_DEBUG))));
  OK(gpuprogram_wait(build(SOURCE(STRING(text), .options = LIST("--fmad=false")))));
  assert_int_equal(cache().compiles, before + 4);
}

// The tests from here on build for a target, because PoCL needs a working disk of its own.

HOST_TEST(least_recently_used_entry_goes_first) {
  skip_without_nvrtc();
  run_steps("1c", NULL);
  const char *limit = format("GPUARRAY_CACHE_LIMIT=%zu", size_of(entries()[0]) * 7 / 2);
  run_steps("2c3c", limit);
  run_steps("1d4c", limit);
  assert_in_range(count_files(format("%s/*/*", scratch("cache"))), 2, 3);
  run_steps("1d4d2c", limit);
}

HOST_TEST(cache_lives_where_the_environment_says) {
  skip_without_nvrtc();
  const char *home = format("HOME=%s", scratch("home/"));
  RUN_CHILD("builds_steps", "STEPS=1c1m", "GPUARRAY_CACHE_PATH=off", "XDG_CACHE_HOME", home);
  assert_int_equal(count_files(format("%s/.cache", scratch("home"))), 0);
  RUN_CHILD("builds_steps", "STEPS=1c", "GPUARRAY_CACHE_PATH", "XDG_CACHE_HOME", home);
  assert_int_equal(count_files(format("%s/.cache/gpuarray/*/*", scratch("home"))), 1);
  RUN_CHILD("builds_steps", "STEPS=1c", "GPUARRAY_CACHE_PATH", home,
            format("XDG_CACHE_HOME=%s", scratch("x \u00e9")));
  assert_int_equal(count_files(format("%s/gpuarray/*/*", scratch("x \u00e9"))), 1);
}

CHILD(clears_the_cache) {
  builds_steps();
  const gpucache_info full = cache();
  CONTAINS(full.path, scratch("cache"));
  assert_int_equal(full.entries, 2);
  assert_int_equal(full.bytes, size_of(entries()[0]) + size_of(entries()[1]));
  OK(gpuprogram_cache_clear());
  assert_int_equal(cache().entries, 0);
  assert_int_equal(origin_of(1), 'c');
}

HOST_TEST(clearing_leaves_the_users_files_and_permissions) {
  skip_without_nvrtc();
  const char *mine = write_text(scratch("cache/notes.txt"), "mine");
  assert_int_equal(chmod(scratch("cache"), 0751), 0);
  finish_child(start_steps("clears_the_cache", "1c2c", NULL));
  assert_string_equal(read_file(mine, NULL), "mine");
  assert_int_equal(mode_of(scratch("cache")), 0751);
}

HOST_TEST(cache_is_private_and_what_others_can_write_is_not_run) {
  skip_without_nvrtc();
  const mode_t mask = umask(0);
  run_steps("1c", NULL);
  umask(mask);
  const char *folder = files_matching(scratch("cache/*"))[0];
  assert_int_equal(mode_of(scratch("cache")), 0700);
  assert_int_equal(mode_of(folder), 0700);
  assert_int_equal(mode_of(entries()[0]), 0600);
  assert_int_equal(chmod(entries()[0], 0606), 0);
  run_steps("1c", NULL);
  run_steps("1d", NULL);
  assert_int_equal(chmod(folder, 0770), 0);
  run_steps("1c2c", NULL);
  assert_null(entries()[1]);
}

CHILD(builds_without_privileges) {
  // Permissions do not bind root until it gives up its capabilities.
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[2] = {0};
  assert_int_equal(syscall(SYS_capset, &header, none), 0);
  assert_int_not_equal(mkdir(format("%s/new", scratch("cache")), 0700), 0);
  builds_steps();
}

static void make_writable(void *folder) { chmod(folder, 0700); }

HOST_TEST(read_only_cache_still_gives_results) {
  skip_without_nvrtc();
  run_steps("1c", NULL);
  for (const char **folder = LIST(files_matching(scratch("cache/*"))[0], scratch("cache")); *folder;
       folder++)
    assert_int_equal(chmod(defer(make_writable, (void *)*folder), 0500), 0);
  finish_child(start_steps("builds_without_privileges", "1d2c2m", NULL));
}

TEST(cache_that_cannot_be_made_still_gives_results) {
  write_text(scratch("cache"), "a file in the folder's place");
  run_steps("1c1m", NULL);
}

static void die(int signal_number) { (void)signal_number, raise(SIGKILL); }

/** No file can grow past a part of an entry. There the write fails, or with FATAL the process. */
CHILD(builds_on_a_full_disk) {
  signal(SIGXFSZ, getenv("FATAL") ? die : SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){KIB, KIB}), 0);
  builds_steps();
}

HOST_TEST(full_disk_still_gives_results_and_leaves_no_entry) {
  skip_without_nvrtc();
  finish_child(start_steps("builds_on_a_full_disk", "1c1m", NULL));
  assert_null(entries()[0]);
}

HOST_TEST(writer_killed_midway_leaves_no_half_entry) {
  skip_without_nvrtc();
  // The library's own threads block the signal, so where one of them takes the build, the write
  // only fails.
  int status = 0;
  for (int tries = 0; tries < 50 && status == 0; tries++)
    status = child_status(start_steps("builds_on_a_full_disk", "1c", "FATAL=1"));
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  run_steps("1c", NULL);
  run_steps("1d", NULL);
}
