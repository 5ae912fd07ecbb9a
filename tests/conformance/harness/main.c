/** @file Runs each group on each device in a process of its own, so that a crash hides little. */
#include "harness.h"

#include <fnmatch.h>
#include <getopt.h>
#include <sys/wait.h>

static const char usage[] =
    "usage: conformance [-d DEVICE]... [-j JOBS] [-l] [-v] [PATTERN]...\n"
    "  PATTERN  a group or a test, with * as a wildcard; the default is all\n"
    "  -d       a device, or \"host\" for the tests that need none; the default is all\n"
    "  -j       how many groups run at once\n"
    "  -l       list those tests, and run none\n"
    "  -v       name the tests that pass too\n";

enum { MAX_DEVICES = 64, MAX_JOBS = 64, MAX_GROUP = 128 };

typedef struct {
  Child child;
  const char *device;
  const char *group;
  double started;
} Job;

static Job jobs[MAX_JOBS];
static int running, passed, skipped, failed_groups;
static bool verbose;

static bool starts_with(const char *line, const char *prefix) {
  return strncmp(line, prefix, strlen(prefix)) == 0;
}

/** Prints a group's skips, and if it failed, what it wrote. */
static void report(const Job *job, int status) {
  const char *last = "start-up";
  for (char *line = strtok(read_file(job->child.log, NULL), "\n"); line;
       line = strtok(NULL, "\n")) {
    if (starts_with(line, "[ RUN      ] ")) last = strchr(line, ']') + 2;
    passed += starts_with(line, "[       OK ]");
    skipped += starts_with(line, "skipped: ");
    if (verbose || starts_with(line, "skipped: ") || (status && !is_progress(line)))
      printf("  %s: %s\n", last, line);
  }
  if (WIFSIGNALED(status)) printf("  %s: ended by \"%s\"\n", last, strsignal(WTERMSIG(status)));
  printf("%s %s %s (%.1f s)\n", status ? "FAILED" : "ok", job->device, job->group,
         seconds_now() - job->started);
  failed_groups += status != 0;
}

static void finish_a_job(void) {
  int status = 0;
  const pid_t pid = wait(&status);
  for (int i = 0; i < running; i++) {
    if (jobs[i].child.pid != pid) continue;
    report(&jobs[i], status);
    jobs[i] = jobs[--running];
  }
}

static bool is_chosen(const Test *test, char **patterns) {
  for (char **pattern = patterns; *pattern; pattern++)
    if (fnmatch(*pattern, test->group, 0) == 0 || fnmatch(*pattern, test->name, 0) == 0)
      return true;
  return !*patterns;
}

static void start_groups(const char *id, char **patterns, int most_jobs) {
  const Occasion occasion = strcmp(id, HOST) == 0 ? ON_HOST : ON_EACH_DEVICE;
  for (const Test *test = tests; test;) {
    const char *group = test->group;
    const char *names[MAX_GROUP + 1] = {0};
    int count = 0;
    for (; test && strcmp(test->group, group) == 0; test = test->next)
      if (test->occasion == occasion && is_chosen(test, patterns)) names[count++] = test->name;
    if (count == 0) continue;
    while (running >= most_jobs) finish_a_job();
    jobs[running++] = (Job){start_tests(id, names, NULL), id, group, seconds_now()};
  }
}

static int list_devices(const char **ids) {
  unsigned int count = 0;
  gpudevice *found = NULL;
  if (gpudevice_count(&count) != GA_NO_ERROR || count == 0) {
    printf("No device to test: %s\n", gpucontext_error(NULL, gpudevice_current(&found)));
    return 0;
  }
  ids[0] = HOST;
  for (unsigned int i = 0; i < count && i + 1 < MAX_DEVICES; i++) {
    const char *name = NULL;
    gpudevice_get(&found, i);
    gpudevice_property(found, GA_DEVICE_ID, NULL, &ids[i + 1]);
    gpudevice_property(found, GA_DEVICE_NAME, NULL, &name);
    printf("%s is %s\n", ids[i + 1], name);
  }
  return count < MAX_DEVICES ? (int)count + 1 : MAX_DEVICES;
}

/** Keeps the run away from the user's caches, settings and tuning results. */
static void isolate(void) {
  setenv("TMPDIR", scratch_folder(), 1);
  setenv("GPUARRAY_CACHE_PATH", scratch("cache"), 1);
  setenv("XDG_STATE_HOME", scratch("state"), 1);
  setenv("CUDA_CACHE_PATH", scratch("cuda"), 0);
  setenv("POCL_CACHE_DIR", scratch("pocl"), 0);
  // Otherwise PoCL compiles each kernel again for each block size.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  unsetenv("GPUARRAY_CACHE_LIMIT");
  unsetenv("GPUARRAY_DEVICE");
  unsetenv("GPUARRAY_TRACE");
}

static int list_tests(char **patterns) {
  for (const Test *test = tests; test; test = test->next)
    if (test->occasion != ON_REQUEST && is_chosen(test, patterns))
      printf("%s %s\n", test->group, test->name);
  return EXIT_SUCCESS;
}

/** A pattern with a typing mistake would leave out its tests unnoticed. */
static bool each_names_a_test(char **patterns) {
  for (; *patterns; patterns++) {
    const Test *test = tests;
    while (test && !is_chosen(test, (char *[]){*patterns, NULL})) test = test->next;
    if (test) continue;
    printf("No group or test is named %s.\n", *patterns);
    return false;
  }
  return true;
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (argc > 3 && strcmp(argv[1], "--here") == 0)
    return run_tests_here(argv[2], argv + 3, argc - 3);

  const char *ids[MAX_DEVICES] = {0};
  int id_count = 0;
  int most_jobs = 1;
  bool lists = false;
  for (int option; (option = getopt(argc, argv, "d:j:lv")) != -1;) {
    if (option == 'l') lists = true;
    if (option == 'd' && id_count < MAX_DEVICES) ids[id_count++] = optarg;
    if (option == 'j') most_jobs = (int)strtol(optarg, NULL, 10);
    if (option == 'v') verbose = true;
    if (option == '?' || most_jobs < 1 || most_jobs > MAX_JOBS) {
      fputs(usage, stderr);
      return EXIT_FAILURE;
    }
  }

  if (!each_names_a_test(argv + optind)) return EXIT_FAILURE;
  if (lists) return list_tests(argv + optind);

  isolate();
  if (id_count == 0) id_count = list_devices(ids);
  for (int i = 0; i < id_count; i++) start_groups(ids[i], argv + optind, most_jobs);
  while (running) finish_a_job();
  run_deferred();
  printf("%d tests passed, %d skipped; %d groups failed\n", passed, skipped, failed_groups);
  return failed_groups || passed == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
