#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// The program's main(), compiled under this name.
int arrstat_main(int count, char **arguments);

// Gives each partial result the checksum that it should have, so that changes reach the code behind it.
void write_resealed_partials(FILE *out, const char *text);

// What libFuzzer, or replay.c, calls.
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
