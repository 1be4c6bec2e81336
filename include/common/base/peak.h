/* The most memory that this process has had resident. */
#pragma once

#include <stdint.h>

/* Zero where Linux does not tell. */
uint64_t peak_bytes(void);

/* Starts the mark afresh, where Linux allows it. */
void peak_forget(void);
