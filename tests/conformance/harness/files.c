#include "harness.h"

#include <ftw.h>
#include <glob.h>
#include <sys/stat.h>

static const char *const folder_variable = "CONFORMANCE_SCRATCH";
static char *folder;

const char *data_file(const char *name) {
  const char *program = defer(free, realpath("/proc/self/exe", NULL));
  return format("%.*s../share/conformance/%s", (int)(basename(program) - program), program, name);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
  (void)info, (void)kind, (void)place;
  remove(path);
  return 0;
}

static void remove_folder(void *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  folder = NULL;
}

const char *scratch_folder(void) {
  if (!folder) folder = getenv(folder_variable);
  if (!folder) {
    const char *parent = getenv("TMPDIR");
    folder = mkdtemp(format("%s/conformance-XXXXXX", parent ? parent : P_tmpdir));
    CHECK(folder, "cannot make a temporary folder");
    folder = defer(free, realpath(folder, NULL));
    defer(remove_folder, folder);
  }
  return folder;
}

const char *scratch(const char *name) {
  char *path = format("%s/%s", scratch_folder(), name);
  for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  return path;
}

char *read_file(const char *path, size_t *size) {
  struct stat info;
  FILE *file = fopen(path, "rb");
  CHECK(file && fstat(fileno(file), &info) == 0, "cannot read %s", path);
  char *bytes = host_memory(info.st_size + 1);
  const size_t length = fread(bytes, 1, info.st_size, file);
  fclose(file);
  if (size) *size = length;
  return bytes;
}

const char *write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
  return path;
}

const char *write_text(const char *path, const char *text) {
  return write_bytes(path, text, strlen(text));
}

const char **files_matching(const char *pattern) {
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  const char **paths = host_memory((found.gl_pathc + 1) * sizeof *paths);
  for (size_t i = 0; i < found.gl_pathc; i++) paths[i] = format("%s", found.gl_pathv[i]);
  globfree(&found);
  return paths;
}

size_t count_files(const char *pattern) {
  size_t count = 0;
  for (const char **path = files_matching(pattern); *path; path++) count++;
  return count;
}
