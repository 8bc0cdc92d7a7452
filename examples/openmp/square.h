#pragma once

#pragma omp declare target
long square(long x);
#pragma omp end declare target
