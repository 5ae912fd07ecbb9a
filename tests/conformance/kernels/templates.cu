template <typename T>
__global__ void scale(T factor, const T *in, T *out) {
  *out = factor * *in;
}

__global__ void mangled(unsigned *out) { *out = 1; }

namespace outer {
__global__ void nested(unsigned *out) { *out = 2; }
} // namespace outer
