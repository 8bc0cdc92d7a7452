#include <stdio.h>

int f(void);

int main(void) {
  int r = 0;
#pragma omp target map(from : r)
  r = 1;
  printf("%d\n", f() + r);
}
