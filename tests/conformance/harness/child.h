/** @file Run tests in a new process of this program. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t pid;
  const char *log;
} Child;

/** Each of `settings`, which may be NULL, is "NAME=value" to set a variable or "NAME" to unset. */
Child start_tests(const char *id, const char **names, const char **settings);

/** Starts one test on this test's device and in its scratch folder. */
Child start_child(const char *name, const char **settings);

/** Starts tests on this test's device, in each process of an MPI job on this machine. */
Child start_job(int ranks, const char **names, const char **settings);

/** Waits, and returns the status as waitpid() gives it. */
int child_status(Child child);

/** Whether a line of a child's log is CMocka's running commentary. */
bool is_progress(const char *line);

/** Waits, and fails with the child's output unless it passed. */
void finish_child(Child child);

/** Starts and finishes the test that is named first, with the settings that follow. */
#define RUN_CHILD(...) run_child(LIST(__VA_ARGS__))
void run_child(const char **name_and_settings);

/** In a child, a setting that its parent must have given. */
const char *setting(const char *name);
