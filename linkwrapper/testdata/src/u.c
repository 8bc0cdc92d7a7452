// Breaks any device link that it is part of.
int nowhere(void);
#pragma omp declare target(nowhere)

int u(void) {
  int r = 0;
#pragma omp target map(from : r)
  r = nowhere();
  return r;
}
