// Comes between the built-in headers and the source.
#ifdef __GA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
