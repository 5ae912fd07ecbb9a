#include "harness.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

typedef enum { DRIVER, RUNTIME, LIBRARY } Owner;

static struct {
  uintptr_t begin, size;
  Owner owner;
} code[32];
static size_t code_count;

static bool (*_Atomic watcher)(size_t size);

static Owner owner_of_file(const char *file) {
  if (!*file || strstr(file, "san.so") || strstr(file, "libclang_rt") || strstr(file, "libc.so") ||
      strstr(file, "libstdc++"))
    return RUNTIME;
  const bool is_plugin = strcmp(file, "cuda.so") == 0 || strcmp(file, "opencl.so") == 0;
  return is_plugin || strstr(file, "libgpuarray") == file ? LIBRARY : DRIVER;
}

static int note_code(struct dl_phdr_info *file, size_t size, void *unused) {
  (void)size, (void)unused;
  const Owner owner = owner_of_file(basename(file->dlpi_name));
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    if (owner == DRIVER || part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
    assert_true(code_count < COUNT(code));
    code[code_count++] = (__typeof__(*code)){file->dlpi_addr + part->p_vaddr, part->p_memsz, owner};
  }
  return 0;
}

void locate_library(void) {
  if (code_count == 0) dl_iterate_phdr(note_code, NULL);
}

static Owner owner_of(const void *address) {
  for (size_t i = 0; i < code_count; i++)
    if ((uintptr_t)address - code[i].begin < code[i].size) return code[i].owner;
  return DRIVER;
}

bool library_is_calling(void) {
  void *frames[16];
  const int depth = backtrace(frames, COUNT(frames));
  for (int i = 0; i < depth; i++)
    if (owner_of(frames[i]) != RUNTIME) return owner_of(frames[i]) == LIBRARY;
  return false;
}

void watch_allocations(bool (*allows)(size_t size)) {
  locate_library();
  watcher = allows;
}

GPUARRAY_PUBLIC void *operator_new(size_t size) __asm__("_Znwm");

void *operator_new(size_t size) {
  static void *(*_Atomic next)(size_t);
  if (!next) next = (void *(*)(size_t))dlsym(RTLD_NEXT, "_Znwm");
  bool (*const allows)(size_t) = watcher;
  if (!allows) return next(size);
  const Owner caller = owner_of(__builtin_return_address(0));
  if ((caller == LIBRARY || (caller == RUNTIME && library_is_calling())) && !allows(size))
    ((void (*)(void))dlsym(RTLD_DEFAULT, "_ZSt17__throw_bad_allocv"))();
  return next(size);
}
