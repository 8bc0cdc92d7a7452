int f(void) {
  int r = 0;
#pragma omp target map(from : r)
  r = 42;
  return r;
}
