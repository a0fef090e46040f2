// Maps a file so that the program survives its being cut: a page that is gone reads as zeros.
#pragma once

#include "base/memory.h"

// nullptr on failure, with errno set. munmap() ends it.
char *mapping_open(int descriptor, size_t size);

// Whether any of its pages has been lost. That is then forgotten, since another file may be mapped there
// later.
bool mapping_take_losses(const char *mapping, size_t size);

// Of the whole process, so far.
uint64_t mapping_count_faults(void);
// Unmaps the pages that have been read, which stay valid.
void mapping_shed_pages(char *mapping, size_t size, unsigned threads);
