// The kernel calls a device function in another file, which takes -fgpu-rdc.
#include <cstdio>

#include "square.h"

__global__ void squares(int *out) { out[threadIdx.x] = square(threadIdx.x); }

static bool ok(cudaError_t status) {
  if (status != cudaSuccess)
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  return status == cudaSuccess;
}

int main() {
  const int n = 32;
  int *out;
  if (!ok(cudaMallocManaged(&out, n * sizeof *out)))
    return 1;
  squares<<<1, n>>>(out);
  if (!ok(cudaGetLastError()) || !ok(cudaDeviceSynchronize()))
    return 1;
  std::printf("out[%d] = %d\n", n - 1, out[n - 1]);
  return out[n - 1] != (n - 1) * (n - 1);
}
