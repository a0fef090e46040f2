#include "reduce/reduction.h"

#include <stdlib.h>

#include "reduce/on_cpu.h"
#include "reduce/on_gpu.h"
#include "reduce/sparse.h"

static bool start(void *state, unsigned workers, struct error *error)
{
    struct reduction *reduction = state;
    uint64_t slots = reduction_slot_count(reduction);
    TRY(slots == UNKNOWN_SIZE || slots_check_room(&reduction->slots, slots, error));
    TRY(reduction->workers = allocate(workers, sizeof *reduction->workers, error));
    reduction->worker_count = workers;
    return true;
}

static bool consume(void *state, unsigned number, const struct tile *tiles, struct error *error)
{
    struct reduction *reduction = state;
    struct reduction_worker *worker = &reduction->workers[number];
    if (!worker->page)
        TRY(worker->page = allocate(1, reduction->slots.statistic->page_bytes, error));
    if (reduction->point_sets)
        return sum_points_on_cpu(reduction, worker, tiles, error);
    struct assignment assignment = assign_tile(reduction, tiles);
    return reduce_on_cpu(&reduction->slots, worker, &assignment, error);
}

struct reducer reduction_reducer(const struct reduction *reduction)
{
    struct reducer reducer = {
        .ignores_rows = reduction->slots.statistic->kind == STATISTIC_SUM && reduction->scope != SCOPE_ROW,
        .wants_whole_rows = reduction->point_sets > 0,
        .takes_unaligned = true,
        .goes_down_columns = reduction->scope == SCOPE_COLUMN,
        .start = start,
        .consume = consume,
    };
#if ARRSTAT_CUDA
    reducer.start_on_gpu = card_window_open;
    reducer.consume_on_gpu = card_window_consume;
    reducer.finish_on_gpu = card_window_drain;
#endif
    return reducer;
}

bool reduction_run(struct reduction *reduction, struct array *array, struct array *pair,
                   const struct engine *engine, struct error *error)
{
    struct reducer reducer = reduction_reducer(reduction);
    reduction->array = array;
    if (sparse_is_worthwhile(reduction, engine))
        return reduce_sparse(reduction, array, error);
    TRY(stream_reduce(array, pair, &reducer, reduction, engine, error));
    for (unsigned i = 0; i < reduction->worker_count; i++)
        TRY(flush_worker(&reduction->slots, &reduction->workers[i], error));
    return true;
}

void reduction_init(struct reduction *reduction, const struct statistic *statistic, enum scope scope)
{
    *reduction = (struct reduction){.scope = scope};
    slots_init(&reduction->slots, statistic);
}

void reduction_init_points(struct reduction *reduction, int sets, bool keep_zeros)
{
    reduction_init(reduction, &sum_statistic, SCOPE_ALL);
    reduction->point_sets = sets;
    reduction->keep_zeros = keep_zeros;
}

void reduction_free(struct reduction *reduction)
{
    const struct statistic *statistic = reduction->slots.statistic;
    for (unsigned i = 0; i < reduction->worker_count; i++) {
        if (reduction->workers[i].page && statistic->release)
            statistic->release(reduction->workers[i].page, SLOTS_PER_PAGE);
        free(reduction->workers[i].page);
        buffer_free(&reduction->workers[i].scratch);
    }
    free(reduction->workers);
    if (ARRSTAT_CUDA && reduction->card)
        card_window_free(reduction->card);
    slots_free(&reduction->slots);
}
