/** @file The suite's data files, and a scratch folder for each test. */
#pragma once

#include <stddef.h>

/** The path of a file in share/conformance, which is found from this program's place. */
const char *data_file(const char *name);

/** The test's own folder, which its children share. */
const char *scratch_folder(void);
/** A path in it. The folders on the way are made. */
const char *scratch(const char *name);

/** The bytes, with a NUL after them. `size` may be NULL. */
char *read_file(const char *path, size_t *size);

/** Both return `path`. */
const char *write_bytes(const char *path, const void *bytes, size_t size);
const char *write_text(const char *path, const char *text);

/** The paths that match a shell pattern, sorted, with NULL after them. */
const char **files_matching(const char *pattern);
size_t count_files(const char *pattern);
