// The elements that a sparse file stores. All its others are zero.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Which member counts follows from the array's type.
union stored_value {
    double real;
    int64_t integer;
    uint64_t natural;
};

struct sparse_entry {
    uint64_t place; // in row-major order
    union stored_value value;
};

// In order of place, each place once.
struct sparse {
    struct sparse_entry *entries;
    size_t count;
};
