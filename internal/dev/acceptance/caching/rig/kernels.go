package rig

import (
	"fmt"
	"strings"
)

// kernelKinds each have a %[1]d for the file's number, and use the type T.
var kernelKinds = [...]string{
	`#include <cub/block/block_reduce.cuh>
__global__ void reduce%[1]d(const T *in, T *out) {
  __shared__ cub::BlockReduce<T, threads>::TempStorage shared;
  out[blockIdx.x] = cub::BlockReduce<T, threads>(shared).Sum(in[threadIdx.x]);
}
void run%[1]d(T *in, T *out) { reduce%[1]d<<<8, threads>>>(in, out); }`,
	`#include <cub/block/block_scan.cuh>
__global__ void scan%[1]d(T *data) {
  __shared__ cub::BlockScan<T, threads>::TempStorage shared;
  cub::BlockScan<T, threads>(shared).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);
}
void run%[1]d(T *data) { scan%[1]d<<<8, threads>>>(data); }`,
	`#include <cub/block/block_radix_sort.cuh>
__global__ void sort%[1]d(T (*data)[4]) {
  __shared__ cub::BlockRadixSort<T, threads, 4>::TempStorage shared;
  cub::BlockRadixSort<T, threads, 4>(shared).Sort(data[threadIdx.x]);
}
void run%[1]d(T (*data)[4]) { sort%[1]d<<<8, threads>>>(data); }`,
	`#include <thrust/device_vector.h>
#include <thrust/reduce.h>
T run%[1]d(int count) {
  thrust::device_vector<T> values(count, T(%[1]d));
  return thrust::reduce(values.begin(), values.end());
}`,
}

// Kernels returns a library of twenty sources that use CUB or Thrust, and the commands that compile it.
func Kernels() (files map[string]string, commands []string) {
	files = map[string]string{"include/sizes.h": "#pragma once\nconstexpr int threads = 128;\n"}
	for i, element := range strings.Fields("int unsigned float double long") {
		for j, kind := range kernelKinds {
			n := i*len(kernelKinds) + j
			name := fmt.Sprint("src/", n, ".cu")
			files[name] = "#include <sizes.h>\nusing T = " + element + ";\n" + fmt.Sprintf(kind, n) + "\n"
			commands = append(commands, fmt.Sprint("$CC $CU -O2 --offload-arch=sm_80,sm_90 -Iinclude -MD -c ", name, " -o ", n, ".o"))
		}
	}
	return files, commands
}
