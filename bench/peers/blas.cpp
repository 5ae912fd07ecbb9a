#include "peers/blas.hpp"

#include "peers/shared_library.hpp"

namespace bench {
namespace {

VendorGemm open_cublas(void *stream, Driver &driver) {
  const SharedLibrary library(loaded_path("libcublas.so"));
  void *handle = nullptr;
  driver.device_seconds([&] {
    call_vendor(library.address("cublasCreate_v2"), &handle);
    call_vendor(library.address("cublasSetStream_v2"), handle, stream);
  });
  void *sgemm = library.address("cublasSgemm_v2");
  return {"cublasSgemm", [=](size_t size, gpudata *a, gpudata *b, gpudata *c) {
            const int n = static_cast<int>(size), plain = 0;
            const float alpha = 1, beta = 0;
            call_vendor(sgemm, handle, plain, plain, n, n, n, &alpha, memory_of(a), n, memory_of(b),
                        n, &beta, memory_of(c), n);
          }};
}

VendorGemm open_clblast(void *queue) {
  void *sgemm = SharedLibrary(loaded_path("libclblast.so")).address("CLBlastSgemm");
  return {"CLBlastSgemm", [=](size_t n, gpudata *a, gpudata *b, gpudata *c) {
            const int column_major = 102, plain = 111;
            const size_t offset = 0;
            call_vendor(sgemm, column_major, plain, plain, n, n, n, 1.0F, memory_of(a), offset, n,
                        memory_of(b), offset, n, 0.0F, memory_of(c), offset, n, &queue, nullptr);
          }};
}

} // namespace

VendorGemm open_vendor_gemm(const Device &device, Driver &driver) {
  check(gpublas_setup(device.context()));
  void *stream = device.native_stream();
  return device.is_cuda() ? open_cublas(stream, driver) : open_clblast(stream);
}

} // namespace bench
