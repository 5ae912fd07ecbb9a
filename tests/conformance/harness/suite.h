/** @file Declare tests, and run some of them in this process. A file of tests is a group. */
#pragma once

#include <gpuarray/gpuarray.h>
#include <stdbool.h>

typedef enum { ON_EACH_DEVICE, ON_HOST, ON_REQUEST } Occasion;

typedef struct Test {
  const char *name;
  const char *file;
  Occasion occasion;
  void (*body)(void);
  char group[32];
  struct Test *next;
} Test;

#define DECLARE_TEST(function, when)                                                               \
  static void function(void);                                                                      \
  __attribute__((constructor)) static void declare_##function(void) {                              \
    static Test test = {                                                                           \
        .name = #function, .file = __FILE__, .occasion = (when), .body = (function)};              \
    declare_test(&test);                                                                           \
  }                                                                                                \
  static void function(void)

/** Runs on every device, with `device` and `context` set. */
#define TEST(name) DECLARE_TEST(name, ON_EACH_DEVICE)
/** Runs once, with both NULL. */
#define HOST_TEST(name) DECLARE_TEST(name, ON_HOST)
/** Runs only where a test starts it as a process, on that test's device. */
#define CHILD(name) DECLARE_TEST(name, ON_REQUEST)

/** What stands for a device's name where a test needs none. */
#define HOST "host"

extern Test *tests;
extern const char *device_id;
extern gpudevice *device;
extern gpucontext *context;

void declare_test(Test *test);

/** The tests of a process share `context`. After this call, the next one gets a new one. */
void close_context(void);

/** Runs the tests with these names under CMocka, and returns the process's exit status. */
int run_tests_here(const char *id, char **names, int count);
