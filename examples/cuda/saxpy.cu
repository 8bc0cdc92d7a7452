// One kernel in one file: y = a*x + y.
#include <cstdio>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}

static bool ok(cudaError_t status) {
  if (status != cudaSuccess)
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  return status == cudaSuccess;
}

int main() {
  const int n = 1024;
  float *x, *y;
  if (!ok(cudaMallocManaged(&x, n * sizeof *x)) || !ok(cudaMallocManaged(&y, n * sizeof *y)))
    return 1;
  for (int i = 0; i < n; i++) {
    x[i] = i;
    y[i] = 1;
  }
  saxpy<<<n / 256, 256>>>(n, 2, x, y);
  if (!ok(cudaGetLastError()) || !ok(cudaDeviceSynchronize()))
    return 1;
  std::printf("y[%d] = %g\n", n - 1, y[n - 1]);
  return y[n - 1] != 2 * (n - 1) + 1;
}
