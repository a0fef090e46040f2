#pragma once

#include <stddef.h>
#include <stdint.h>

// The program's main(), compiled under this name.
int arrstat_main(int count, char **arguments);

// What libFuzzer, or replay.c, calls.
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
