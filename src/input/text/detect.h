// Works out how a text table is laid out.
#pragma once

#include "input/array.h"
#include "input/text/reading.h"
#include "input/text/rows.h"

struct detection {
    struct layout layout;
    uint64_t first_line; // of the rows
    bool is_ruled;       // dashes underline the header
    bool is_plain;       // the first rows hold no quotes
};

// Sets the array's schema and details, and leaves its source at the first row.
bool detect_table(struct array *array, const struct missing_list *missing, struct detection *detection,
                  struct error *error);
