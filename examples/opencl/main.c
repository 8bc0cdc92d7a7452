/* Runs the embedded saxpy kernel on the first OpenCL device and checks the result.
 *
 *     saxpy            run it
 *     saxpy FILE       also save the device's binary of it to FILE
 *     saxpy --names    print the platform's name and the device's
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clld.h"

enum { COUNT = 1024 };

static void check(cl_int status, const char *step) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "saxpy: %s failed with OpenCL error %d\n", step, status);
        exit(1);
    }
}

static cl_program build(cl_context context, cl_device_id device, const struct clld_program *p) {
    const unsigned char *binary = p->data;
    const char *source = (const char *)p->data;
    cl_int status;
    cl_program program = p->kind == CLLD_BINARY
                             ? clCreateProgramWithBinary(context, 1, &device, &p->size, &binary, NULL, &status)
                             : clCreateProgramWithSource(context, 1, &source, &p->size, &status);
    check(status, "loading the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building the program");
    return program;
}

/* Returns how many results are wrong. */
static int run(cl_context context, cl_device_id device, cl_program program) {
    float a = 3, x[COUNT], y[COUNT];
    size_t count = COUNT;
    cl_int status;
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "creating a queue");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
    check(status, "finding the kernel");
    cl_mem xs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
    check(status, "copying x");
    cl_mem ys = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
    check(status, "copying y");
    check(clSetKernelArg(kernel, 0, sizeof a, &a), "passing a");
    check(clSetKernelArg(kernel, 1, sizeof xs, &xs), "passing x");
    check(clSetKernelArg(kernel, 2, sizeof ys, &ys), "passing y");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, ys, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "reading y");
    clReleaseMemObject(xs);
    clReleaseMemObject(ys);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);

    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += y[i] != (float)(3 * i + 1);
    return wrong;
}

static void save(cl_program program, const char *path) {
    size_t size;
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL), "sizing the binary");
    unsigned char *binary = malloc(size);
    check(binary ? clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) : CL_OUT_OF_HOST_MEMORY,
          "getting the binary");
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(binary, 1, size, file) != size || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
    free(binary);
}

int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[1024], device_name[1024];
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform (is PoCL installed?)");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL), "naming the platform");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL), "naming the device");
    if (argc > 1 && strcmp(argv[1], "--names") == 0) {
        printf("%s\n%s\n", platform_name, device_name);
        return 0;
    }

    struct clld_program embedded;
    if (!clld_find("saxpy", platform_name, device_name, &embedded)) {
        fprintf(stderr, "saxpy: no program is embedded for %s\n", device_name);
        return 1;
    }
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_program program = build(context, device, &embedded);
    int wrong = run(context, device, program);
    if (argc > 1)
        save(program, argv[1]);
    clReleaseProgram(program);
    clReleaseContext(context);
    printf("%s (%s): %d of %d results are right\n", embedded.name, embedded.kind == CLLD_BINARY ? "binary" : "source",
           COUNT - wrong, COUNT);
    return wrong != 0;
}
