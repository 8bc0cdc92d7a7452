int g(void) { return 7; }
#pragma omp declare target(g)
