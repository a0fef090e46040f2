// What an engine does for a comparison: it sums up rectangles of two tiles, without saying where anything is.
#pragma once

#include "compare/findings.h"

struct CUstream_st;

struct surveyor {
    // Fills in the summaries of `parts`, which lie in `room`.
    bool (*survey)(struct surveyor *surveyor, const struct tile *tiles, const struct pair_rules *rules,
                   double bar, struct surveyed_part *parts, size_t count, struct error *error);
    // Points two tiles at memory that the host can read. nullptr if they are there already.
    bool (*download)(struct surveyor *surveyor, struct tile *tiles, struct error *error);

    struct surveyed_part *room;
    size_t capacity;
    size_t fan_out; // the most parts that a rectangle is cut into
    size_t grain;   // the fewest elements in a part of a whole tile
    size_t leaf; // about this many elements are quicker downloaded, or else judged one by one, than surveyed
                 // again

    struct CUstream_st *stream;
    struct buffer downloaded; // the owner frees it
};

#define CPU_SURVEY_CAPACITY 256

struct surveyor cpu_surveyor(struct surveyed_part room[CPU_SURVEY_CAPACITY]);
bool gpu_surveyor(struct surveyor *surveyor, struct CUstream_st *stream, struct error *error);

// Judges one element of two tiles on the host, and says what it holds.
struct summary judge_at(const struct tile *tiles, size_t line, size_t offset, const struct pair_rules *rules,
                        struct cell *cells);
