#include "square.h"

long square(long x) { return x * x; }
