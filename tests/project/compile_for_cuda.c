/* compile_for_cuda ARCHITECTURE FILE [DEFINE]...: builds with no GPU, and lists the kernels. */
#include <gpuarray/gpuarray.h>

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  const gpusource source = {.struct_size = sizeof source,
                            .target = argv[1],
                            .path = argv[2],
                            .defines = (const char *const *)argv + 3};
  gpuprogram *program = NULL;
  unsigned int count = 0;
  int err = gpuprogram_build(&program, NULL, &source);
  if (!err) err = gpuprogram_kernel_count(program, &count);
  for (unsigned int i = 0; !err && i < count; i++) {
    gpukernel_info info = {.struct_size = sizeof info};
    err = gpuprogram_kernel_info(program, i, &info);
    if (!err) puts(info.name);
  }
  if (err) fprintf(stderr, "%s\n", gpucontext_error(NULL, err));
  gpuprogram_release(program);
  return err;
}
