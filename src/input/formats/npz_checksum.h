// Checks the CRC-32 of a mapped member as its tiles are made, so that it comes from memory only once.
#pragma once

#include "input/array.h"

struct checksum;

// Wraps the array's decoder; `bytes` end with the array's. free() the result once the array is closed.
struct checksum *checksum_attach(struct array *array, struct span bytes, uint32_t expected,
                                 struct error *error);
