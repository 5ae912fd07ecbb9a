/** @file Assertions that show the library's message. Only a test's own thread may use them. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/** A list of strings that ends with NULL. */
#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

/** The call succeeds. */
#define OK(call) check_code(call, GA_NO_ERROR, NULL, #call, __FILE__, __LINE__)
/** The call gives a code, and a message that holds each string after it. */
#define FAILS(call, ...) FAILS_WITH(#call, call, __VA_ARGS__, NULL)
#define FAILS_WITH(spelling, call, code, ...)                                                      \
  check_code(call, code, (const char *[]){__VA_ARGS__}, spelling, __FILE__, __LINE__)
/** The text holds each string after it. */
#define CONTAINS(text, ...) check_words(text, LIST(__VA_ARGS__), __FILE__, __LINE__)
/** The condition holds, or the test fails with a printf message. */
#define CHECK(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

void check_code(int code, int expected, const char **words, const char *call, const char *file,
                int line);
void check_words(const char *text, const char **words, const char *file, int line);
__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *message, ...);
void skip_unless(int condition, const char *reason);
