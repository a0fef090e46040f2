// Splits and converts whole lines of a text table on the card. Valid as C and as CUDA.
#pragma once

#include "common/cell.h"
#include "cuda/device.h"

#ifdef __cplusplus
extern "C" {
#endif

// A block of threads takes this much text. The text stands between two margins of line feeds, and is filled
// up with them to a whole number of sections.
#define TEXT_SECTION 8192
#define TEXT_MARGIN 256

#define MOST_LISTED_NUMBERS 8

// Zeros at first. A byte for each selected column follows it, which becomes CELL_FLOAT if a cell is.
struct text_report {
    uint32_t cells, line_breaks; // the line feeds that fill the last section count too
    uint32_t needs_host; // for a quote, a comment, a row of the wrong width or a cell that is not plain
};

// The pointers are to the card.
struct text_job {
    const char *text;
    uint32_t sections;
    struct dialect dialect;
    uint32_t width; // the cells past it must be empty
    const int32_t
        *slots; // each column's place in the selection, or -1; nullptr if all are selected, in order
    uint32_t selected;
    uint32_t most_rows; // that `values` has room for

    bool forbids_missing;
    uint32_t listed_count;
    double listed[MOST_LISTED_NUMBERS]; // --na

    uint32_t *section_cells; // scratch
    struct text_report *report;
    double *values;
};

bool text_decode_on_card(const struct text_job *job, cudaStream_t stream, struct error *error);

#ifdef __cplusplus
}
#endif
