// Puts a coordinate file's entries in order of place: first into buckets, then within each. Both steps keep
// the order of duplicates, so they add up alike with any number of threads.
#include <stdckdint.h>
#include <stdlib.h>

#include "base/integers.h"
#include "base/parallel.h"
#include "input/formats/mtx.h"

#define DIGIT_BITS 10
#define DIGITS (1 << DIGIT_BITS)
// Fewer entries make a single bucket.
#define MANY_ENTRIES (16 * KIB)

struct sorting {
    struct mtx *matrix;
    unsigned shift;            // a bucket's places differ only below this bit
    size_t (*cursors)[DIGITS]; // for each batch, where its next entry of each bucket goes
    size_t starts[DIGITS + 1], kept[DIGITS];
    struct buffer *spares; // one for each worker
};

static void count_digits(const struct sparse_entry *entries, size_t count, unsigned shift, size_t *counts)
{
    for (size_t i = 0; i < count; i++)
        counts[(entries[i].place >> shift) % DIGITS]++;
}

static void deal(const struct sparse_entry *entries, size_t count, unsigned shift, size_t *cursors,
                 struct sparse_entry *into)
{
    for (size_t i = 0; i < count; i++)
        into[cursors[(entries[i].place >> shift) % DIGITS]++] = entries[i];
}

static bool count_batch(void *context, uint64_t index, unsigned, struct error *)
{
    struct sorting *sorting = context;
    const struct batch *batch = &sorting->matrix->batches[index];
    count_digits(batch->items.data, batch->item_count, sorting->shift, sorting->cursors[index]);
    return true;
}

static bool deal_batch(void *context, uint64_t index, unsigned, struct error *)
{
    struct sorting *sorting = context;
    struct batch *batch = &sorting->matrix->batches[index];
    deal(batch->items.data, batch->item_count, sorting->shift, sorting->cursors[index],
         sorting->matrix->sparse.entries);
    buffer_free(&batch->items);
    return true;
}

// A radix sort on the bits below `bits`. Returns whichever of the two arrays holds the result.
static const struct sparse_entry *sort_entries(struct sparse_entry *entries, struct sparse_entry *spare,
                                               size_t count, unsigned bits)
{
    for (unsigned shift = 0; shift < bits; shift += DIGIT_BITS) {
        size_t cursors[DIGITS + 1] = {};
        count_digits(entries, count, shift, cursors + 1);
        for (size_t digit = 1; digit < DIGITS; digit++)
            cursors[digit] += cursors[digit - 1];
        deal(entries, count, shift, cursors, spare);
        struct sparse_entry *sorted = spare;
        spare = entries;
        entries = sorted;
    }
    return entries;
}

// False if an integer overflows.
static bool add_value(enum dtype dtype, union stored_value *sum, union stored_value value)
{
    if (dtype == DTYPE_I64)
        return !ckd_add(&sum->integer, sum->integer, value.integer);
    if (dtype == DTYPE_U64)
        return !ckd_add(&sum->natural, sum->natural, value.natural);
    sum->real += value.real;
    return true;
}

static bool sort_bucket(void *context, uint64_t bucket, unsigned worker, struct error *error)
{
    struct sorting *sorting = context;
    struct sparse_entry *entries = sorting->matrix->sparse.entries + sorting->starts[bucket];
    size_t count = sorting->starts[bucket + 1] - sorting->starts[bucket];
    if (!count)
        return true;
    TRY(buffer_reserve(&sorting->spares[worker], count, sizeof *entries, error));
    const struct sparse_entry *sorted =
        sort_entries(entries, sorting->spares[worker].data, count, sorting->shift);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || sorted[i].place != entries[kept - 1].place)
            entries[kept++] = sorted[i];
        else if (!add_value(sorting->matrix->dtype, &entries[kept - 1].value, sorted[i].value))
            return fail(error, "duplicate entries add up to more than 64 bits; declare the type as real");
    }
    sorting->kept[bucket] = kept;
    return true;
}

static bool sort(struct sorting *sorting, unsigned threads, struct error *error)
{
    struct mtx *matrix = sorting->matrix;
    struct sparse *sparse = &matrix->sparse;
    TRY(parallel_for(threads, matrix->batch_count, count_batch, sorting, error));
    size_t total = 0;
    for (size_t bucket = 0; bucket < DIGITS; sorting->starts[++bucket] = total)
        for (size_t i = 0; i < matrix->batch_count; i++) {
            size_t count = sorting->cursors[i][bucket];
            sorting->cursors[i][bucket] = total;
            total += count;
        }
    TRY(sparse->entries = allocate(total, sizeof *sparse->entries, error));
    TRY(parallel_for(threads, matrix->batch_count, deal_batch, sorting, error));
    TRY(parallel_for(threads, DIGITS, sort_bucket, sorting, error));
    for (size_t bucket = 0; bucket < DIGITS; sparse->count += sorting->kept[bucket++])
        if (sparse->count != sorting->starts[bucket])
            memmove(sparse->entries + sparse->count, sparse->entries + sorting->starts[bucket],
                    sorting->kept[bucket] * sizeof *sparse->entries);
    return true;
}

bool mtx_sort(struct mtx *matrix, unsigned threads, struct error *error)
{
    threads = (unsigned)smaller(threads, larger(matrix->batch_count, 1));
    struct sorting sorting = {.matrix = matrix};
    uint64_t buckets = matrix->line_count < MANY_ENTRIES ? 1 : DIGITS;
    while ((matrix->rows * matrix->columns * matrix->parts) >> sorting.shift >= buckets)
        sorting.shift++;
    bool sorted = (sorting.cursors = allocate(matrix->batch_count, sizeof *sorting.cursors, error)) &&
                  (sorting.spares = allocate(threads, sizeof *sorting.spares, error)) &&
                  sort(&sorting, threads, error);
    for (unsigned i = 0; sorting.spares && i < threads; i++)
        buffer_free(&sorting.spares[i]);
    free(sorting.spares);
    free(sorting.cursors);
    return sorted;
}
