// Follows the source.
#ifdef __GA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device end
#endif
