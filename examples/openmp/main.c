// The target region calls a function in another file, so the device code is linked too.
#include <omp.h>
#include <stdio.h>

#include "square.h"

int main(void) {
  long sum = 0;
  int on_host = 1;
#pragma omp target map(tofrom : sum, on_host)
  {
    on_host = omp_is_initial_device();
#pragma omp parallel for reduction(+ : sum)
    for (long i = 1; i <= 100; i++)
      sum += square(i);
  }
  printf("sum of squares = %ld, on the %s\n", sum, on_host ? "host" : "device");
  return sum != 338350;
}
