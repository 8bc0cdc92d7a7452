// A table with every sort of entry, for every offloading kind.
#include <stdint.h>
#include <stdio.h>

extern char variables[];

struct entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  char *address, *name;
  uint64_t size, data;
  char *second;
};

#define ENTRIES(kind)                                                                                                  \
  {0, 1, kind, 0, variables + 1, "kernel" #kind, 0, 0, 0},                                                             \
  {0, 1, kind, 0, variables + 2, "plain", 4, 0, 0},                                                                    \
  {0, 1, kind, 8, variables + 3, "extern", 1ull << 33, 0, 0},                                                          \
  {0, 1, kind, 16, variables + 4, "constant", 12, 0, 0},                                                               \
  {0, 1, kind, 1, variables + 5, "managed", 24, 16, variables + 6},                                                    \
  {0, 1, kind, 2, variables + 7, "surface", 4, 2, 0},                                                                  \
  {0, 1, kind, 2 | 8, variables + 8, "extern_surface", 4, 1, 0},                                                       \
  {0, 1, kind, 3 | 32, variables + 9, "normalized_texture", 4, 3, 0},                                                  \
  {0, 1, kind, 3 | 8, variables + 10, "extern_texture", 4, 2, 0},                                                      \
  {0, 1, kind, 5, variables + 11, "unknown", 4, 0, 0}

__attribute__((section("llvm_offload_entries"), used, aligned(8))) struct entry entries[] = {ENTRIES(1), ENTRIES(2), ENTRIES(4)};

// Registration must come before the program's own constructors.
__attribute__((constructor)) static void constructor(void) { puts("constructor"); }

int main(void) { puts("main"); }
