// One kernel in one file: every element is doubled.
#include <cstdio>
#include <hip/hip_runtime.h>

__global__ void scale(float *values, float factor) { values[threadIdx.x] *= factor; }

static bool ok(hipError_t status) {
  if (status != hipSuccess)
    std::fprintf(stderr, "HIP: %s\n", hipGetErrorString(status));
  return status == hipSuccess;
}

int main() {
  const int n = 64;
  float values[n], *onDevice;
  for (int i = 0; i < n; i++)
    values[i] = i;
  if (!ok(hipMalloc(&onDevice, sizeof values)) ||
      !ok(hipMemcpy(onDevice, values, sizeof values, hipMemcpyHostToDevice)))
    return 1;
  scale<<<1, n>>>(onDevice, 2);
  if (!ok(hipMemcpy(values, onDevice, sizeof values, hipMemcpyDeviceToHost)))
    return 1;
  std::printf("values[%d] = %g\n", n - 1, values[n - 1]);
  return values[n - 1] != 2 * (n - 1);
}
