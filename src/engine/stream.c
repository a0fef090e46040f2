#include "engine/stream.h"

#include "base/log.h"
#include "base/parallel.h"
#include "cpu/isa.h"
#include "engine/partner.h"
#include "engine/plan.h"
#include "engine/ring.h"

// Constant in a build without CUDA, which drops the calls to the ring.
#define USES_GPU(loop) (ARRSTAT_CUDA && (loop)->plan.use_gpu)

struct loop {
    const struct reducer *reducer;
    void *state;
    struct plan plan;
    struct shard shard;
    struct ring ring;

    struct feed lead;
    struct partner partner;
    bool is_paired;
    int lead_side; // the lead's place among the reducer's tiles
    _Atomic uint64_t bytes_done;
};

struct worker {
    struct loop *loop;
    unsigned number;
    struct gpu_lane *lane;
    struct workspace lead, partner, widened[2];
};

static bool consume(struct worker *worker, struct tile *tiles, int count, bool on_card, struct error *error)
{
    struct loop *loop = worker->loop;
    bool is_plain = true;
    for (int i = 0; i < count; i++)
        is_plain &= !tiles[i].residues && !tiles[i].spellings;
    if (USES_GPU(loop) && is_plain)
        return ring_consume(&loop->ring, worker->lane, tiles, count, on_card, error);
    return loop->reducer->consume(loop->state, worker->number, tiles, error);
}

static bool consume_pair(void *context, const struct tile *lead, const struct tile *partner,
                         struct error *error)
{
    struct worker *worker = context;
    struct tile tiles[2];
    tiles[worker->loop->lead_side] = *lead;
    tiles[1 - worker->loop->lead_side] = *partner;
    for (int i = 0; i < 2 && lead->dtype != partner->dtype; i++)
        TRY(tile_widen(&tiles[i], &worker->widened[i].values, &worker->widened[i].residues, error));
    return consume(worker, tiles, 2, false, error);
}

static bool discard_pair(void *, const struct tile *, const struct tile *, struct error *)
{
    return true;
}

static uint64_t first_chunk_of(uint64_t shard, uint64_t shards, uint64_t chunks)
{
    return (uint64_t)((uint128)chunks * shard / shards);
}

// A shard takes a stretch of the chunks if their number is known, and otherwise every Nth.
static bool is_ours(const struct loop *loop, uint64_t chunk)
{
    uint64_t chunks = loop->lead.array->chunk_count;
    if (!loop->shard.count)
        return true;
    if (chunks == UNKNOWN_SIZE)
        return chunk % loop->shard.count == loop->shard.index;
    return chunk >= first_chunk_of(loop->shard.index, loop->shard.count, chunks);
}

static bool work_on(struct worker *worker, const struct chunk *chunk, struct error *error)
{
    struct loop *loop = worker->loop;
    struct array *array = loop->lead.array;
    const struct decoder *decoder = array->decoder;
    bool ours = is_ours(loop, chunk->index);
    // A partner that cannot seek is kept in step by the lead's tiles, even by those of other shards.
    if (!ours && !(loop->is_paired && !loop->partner.feed.array->seekable))
        return !decoder->skip || decoder->skip(array, &worker->lead, chunk, error);

    struct tile tile;
    bool on_card = false;
    if (USES_GPU(loop) && decoder->decode_on_gpu && !loop->is_paired)
        TRY(decoder->decode_on_gpu(array, &worker->lead, chunk, worker->lane, &tile, &on_card, error));
    else
        TRY(decoder->decode(array, &worker->lead, chunk, &tile, error));
    if (!tile.region.lines || !tile.region.width)
        return true;
    if (loop->is_paired)
        return partner_pair(&loop->partner, &tile, &worker->partner, ours ? consume_pair : discard_pair,
                            worker, error);
    return consume(worker, &tile, 1, on_card, error);
}

static bool work_through(struct worker *worker, struct chunk *chunk, struct error *error)
{
    struct loop *loop = worker->loop;
    const struct array *array = loop->lead.array;
    while (!loop->is_paired || !feed_has_failed(&loop->partner.feed)) {
        if (USES_GPU(loop))
            TRY(ring_enter(&worker->lane, array->tiling.chunk_bytes * (loop->is_paired ? 2 : 1), error));
        if (!feed_next(&loop->lead, &worker->lead, chunk))
            break;
        TRY(work_on(worker, chunk, error));
        log_progress(array->file, atomic_fetch_add(&loop->bytes_done, chunk->size) + chunk->size,
                     array->input_bytes == UNKNOWN_SIZE ? 0 : array->input_bytes);
    }
    return true;
}

static void work(void *context, unsigned number)
{
    struct loop *loop = context;
    struct worker worker = {.loop = loop, .number = number};
    struct chunk chunk = {};
    struct error error;
    if (!work_through(&worker, &chunk, &error)) {
        feed_fail(&loop->lead, chunk.index, &error);
        if (loop->is_paired)
            partner_abandon(&loop->partner);
    }
    if (USES_GPU(loop))
        ring_leave(worker.lane);
    workspace_free(&worker.lead);
    workspace_free(&worker.partner);
    workspace_free(&worker.widened[0]);
    workspace_free(&worker.widened[1]);
}

static bool start_arrays(struct loop *loop, struct array *const arrays[2], struct error *error)
{
    for (int side = 0; side <= loop->is_paired; side++) {
        struct tiling tiling = {
            .chunk_bytes = loop->plan.chunk_bytes[side],
            .threads = loop->plan.workers,
            .ignores_rows = loop->reducer->ignores_rows && !loop->is_paired,
            .wants_spellings = loop->reducer->wants_spellings,
            .wants_whole_rows = loop->reducer->wants_whole_rows,
            .takes_unaligned = loop->reducer->takes_unaligned,
            .goes_down_columns = loop->reducer->goes_down_columns,
            .wants_row_order = loop->is_paired,
            .for_gpu = loop->plan.use_gpu && !loop->shard.count,
        };
        TRY(array_start(arrays[side], &tiling, error));
    }
    // What can seek can follow any lead.
    loop->lead_side = loop->is_paired && arrays[0]->seekable && !arrays[1]->seekable;
    struct array *lead = arrays[loop->lead_side];
    feed_init(&loop->lead, lead);
    if (loop->shard.index + 1 < loop->shard.count && lead->chunk_count != UNKNOWN_SIZE)
        loop->lead.end = first_chunk_of(loop->shard.index + 1, loop->shard.count, lead->chunk_count);
    return !loop->is_paired ||
           partner_init(&loop->partner, arrays[1 - loop->lead_side], loop->plan.workers, error);
}

static bool run_workers(struct loop *loop, struct error *error)
{
    parallel_run(loop->plan.workers, work, loop);
    log_progress_end();
    if (!loop->is_paired || feed_has_failed(&loop->lead))
        return feed_finish(&loop->lead, error);
    // The last shard counts the rows, and all of them must see the whole of a stream to fingerprint it.
    if (loop->shard.index + 1 >= loop->shard.count || loop->partner.feed.array->input_bytes == UNKNOWN_SIZE)
        partner_drain(&loop->partner, loop->plan.workers);
    return feed_finish(&loop->partner.feed, error) && feed_finish(&loop->lead, error);
}

static bool run_on_device(struct loop *loop, struct error *error)
{
    const struct reducer *reducer = loop->reducer;
    TRY(!reducer->start || reducer->start(loop->state, loop->plan.workers, error));
    if (!USES_GPU(loop))
        return run_workers(loop, error);
    bool succeeded = ring_open(&loop->ring, reducer, loop->state, error) && run_workers(loop, error);
    return ring_close(&loop->ring, succeeded, error);
}

bool stream_reduce(struct array *first, struct array *second, const struct reducer *reducer, void *state,
                   const struct engine *engine, struct error *error)
{
    struct array *arrays[] = {first, second};
    struct loop loop = {
        .reducer = reducer, .state = state, .shard = engine->shard, .is_paired = second != nullptr};
    TRY(plan_stream(arrays, engine, &loop.plan, error));
    double began = seconds_now();
    bool succeeded = start_arrays(&loop, arrays, error) && run_on_device(&loop, error);
    partner_free(&loop.partner);
    if (!succeeded)
        return fail_in(error, first->file);
    double seconds = seconds_now() - began;
    double bytes = (double)loop.bytes_done;
    uint64_t partner_bytes = second ? arrays[1 - loop.lead_side]->input_bytes : 0;
    bytes += partner_bytes == UNKNOWN_SIZE ? bytes : (double)partner_bytes;
    log_detail(first->file, "reduced %.0f bytes in %.3f ms, %.2f GB/s, on %u workers (%s)", bytes,
               seconds * 1e3, bytes / seconds * 1e-9, loop.plan.workers,
               loop.plan.use_gpu ? "GPU" : isa_name(isa_current()));
    return true;
}

static bool ignore_tile(void *, unsigned, const struct tile *, struct error *)
{
    return true;
}

bool stream_read_through(struct array *array, const struct engine *engine, struct error *error)
{
    static const struct reducer reader = {
        .ignores_rows = true, .wants_spellings = true, .consume = ignore_tile};
    struct engine on_cpu = *engine;
    on_cpu.device = DEVICE_CPU;
    on_cpu.shard = (struct shard){0, 0};
    return stream_reduce(array, nullptr, &reader, nullptr, &on_cpu, error);
}
