#include "harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

static size_t length_of(const char *const *list) {
  size_t length = 0;
  while (list && list[length]) length++;
  return length;
}

static const char **joined(const char *const *first, const char *const *second) {
  const char **list = host_memory((length_of(first) + length_of(second) + 1) * sizeof *list);
  const char **end = list;
  for (; first && *first; first++) *end++ = *first;
  for (; second && *second; second++) *end++ = *second;
  return list;
}

/** This process's environment, where the last word on each name holds. */
static const char **environment_with(const char **settings) {
  const char **list = joined((const char *const *)environ, settings);
  const char **end = list;
  for (const char **entry = list; *entry; entry++) {
    const size_t length = strcspn(*entry, "=");
    bool holds = (*entry)[length] == '=';
    for (const char **later = entry + 1; *later; later++)
      if (strcspn(*later, "=") == length && strncmp(*entry, *later, length) == 0) holds = false;
    if (holds) *end++ = *entry;
  }
  *end = NULL;
  return list;
}

static Child start_under(const char **launcher, const char *id, const char **names,
                         const char **settings) {
  static int started;
  Child child = {.log = scratch(format("%d-%d.log", getpid(), started++))};
  const char *program = defer(free, realpath("/proc/self/exe", NULL));
  const char **command = joined(launcher, joined(LIST(program, "--here", id), names));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, child.log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawn(&child.pid, command[0], &actions, NULL, (char **)command,
                                (char **)environment_with(settings));
  posix_spawn_file_actions_destroy(&actions);
  CHECK(error == 0, "cannot start %s: %s", command[0], strerror(error));
  return child;
}

Child start_tests(const char *id, const char **names, const char **settings) {
  return start_under(NULL, id, names, settings);
}

Child start_job(int ranks, const char **names, const char **settings) {
  // A rank that fails must end the job, or the others wait for it. Open MPI leaks.
  const char **own = LIST("CMOCKA_TEST_ABORT=1", "ASAN_OPTIONS=detect_leaks=0");
  return start_under(LIST(data_file("mpirun-here"), format("%d", ranks)), device_id, names,
                     joined(own, settings));
}

Child start_child(const char *name, const char **settings) {
  return start_tests(device_id, LIST(name),
                     joined(LIST(format("CONFORMANCE_SCRATCH=%s", scratch_folder())), settings));
}

int child_status(Child child) {
  int status = 0;
  assert_int_equal(waitpid(child.pid, &status, 0), child.pid);
  return status;
}

bool is_progress(const char *line) {
  return (line[0] == '[' && !strstr(line, " --- ")) || strstr(line, " TEST(S)");
}

void finish_child(Child child) {
  const int status = child_status(child);
  if (status == 0) return;
  for (char *line = strtok(read_file(child.log, NULL), "\n"); line; line = strtok(NULL, "\n"))
    if (!is_progress(line)) printf("child: %s\n", line);
  fail_at(__FILE__, __LINE__, "the child ended with status %#x", status);
}

void run_child(const char **name_and_settings) {
  finish_child(start_child(name_and_settings[0], name_and_settings + 1));
}

const char *setting(const char *name) {
  const char *value = getenv(name);
  CHECK(value, "%s is not set", name);
  return value;
}
