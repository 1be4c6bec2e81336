/* Linked into every fuzz target. */
#include "common/base/memory.h"

#include <stdlib.h>

void out_of_memory(void) {
    abort();
}
