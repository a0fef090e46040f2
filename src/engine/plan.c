#include "engine/plan.h"

#include "cpu/isa.h"

// Bytes a second, as docs/performance.md measures them.
#define SCAN_RATE 10e9    // one thread reducing binary data
#define MEMORY_RATE 130e9 // all the threads together
#define COPY_RATE 6.5e9   // one thread filling the ring
#define RING_RATE 35e9    // all of them, whether the card parses or only reduces
static const double text_rates[] = {
    [ISA_BASELINE] = 0.21e9, [ISA_AVX2] = 0.85e9, [ISA_AVX512] = 1.4e9}; // a thread

#define SMALLEST_CHUNK (256 * KIB)
#define LARGEST_CHUNK (4 * MIB)
#define GPU_CHUNK (4 * MIB - 128 * KIB) // with a lane's slack, two huge pages
#define TEXT_CHUNK (256 * KIB)
#define TEXT_BYTES_A_COLUMN 256
#define STREAMED_CHUNK MIB
#define WIDENED_ELEMENTS (32 * KIB)

// More than these only wait: for the link, or for a stream of binary data.
#define MOST_GPU_WORKERS 8
#define MOST_STREAM_WORKERS 4

static bool is_mapped(const struct array *array)
{
    return !array->source || source_mapped(array->source); // joined files have no source of their own
}

struct estimate estimate_stream(struct array *const arrays[2], unsigned threads)
{
    struct estimate estimate = {0, 0};
    for (int side = 0; side < 2 && arrays[side]; side++) {
        const struct array *array = arrays[side];
        double bytes = array->input_bytes == UNKNOWN_SIZE ? 0 : (double)array->input_bytes;
        double cpu_rate =
            fmin(threads * (array->is_text ? text_rates[isa_current()] : SCAN_RATE), MEMORY_RATE);
        // A stream could not be read again if the card failed, and is slower than either engine.
        bool parses_on_gpu = array->decoder->decode_on_gpu && !arrays[1] && is_mapped(array);
        double gpu_rate = fmin(fmin(threads * COPY_RATE, RING_RATE), parses_on_gpu ? INFINITY : cpu_rate);
        estimate.cpu_seconds += bytes / cpu_rate;
        estimate.gpu_seconds += bytes / gpu_rate;
    }
    return estimate;
}

static unsigned count_useful_workers(const struct array *array, bool use_gpu)
{
    uint64_t workers = divide_up(array->input_bytes, use_gpu          ? GPU_CHUNK
                                                     : array->is_text ? TEXT_CHUNK
                                                                      : 2 * SMALLEST_CHUNK);
    if (use_gpu)
        workers = smaller(workers, MOST_GPU_WORKERS);
    if (!array->is_text && !is_mapped(array) && !source_can_read_at(array->source))
        workers = smaller(workers, MOST_STREAM_WORKERS);
    return (unsigned)smaller(larger(workers, 1), UINT32_MAX);
}

static size_t choose_chunk_bytes(const struct array *array, const struct array *other, uint64_t sharers,
                                 bool use_gpu)
{
    if (other && other->schema.dtype != array->schema.dtype && !array->is_text)
        return WIDENED_ELEMENTS * dtype_size(array->schema.dtype) * (use_gpu ? 8 : 1);
    if (use_gpu && !(other && array->is_text))
        return smaller(other ? GPU_CHUNK / 2 : GPU_CHUNK, larger(array->input_bytes, SMALLEST_CHUNK));
    // Merging a tile's columns costs as much as reading a few rows.
    if (array->is_text)
        return smaller(larger(TEXT_CHUNK, array->selection.count * TEXT_BYTES_A_COLUMN), LARGEST_CHUNK);
    if (!is_mapped(array))
        return STREAMED_CHUNK;
    // A few for each, so that none waits long for the last.
    uint64_t share = array->input_bytes / sharers / 4 / SMALLEST_CHUNK * SMALLEST_CHUNK;
    return smaller(larger(share, SMALLEST_CHUNK), other ? LARGEST_CHUNK / 2 : LARGEST_CHUNK);
}

bool plan_stream(struct array *const arrays[2], const struct engine *engine, struct plan *plan,
                 struct error *error)
{
    uint64_t shards = engine->shard.count;
    struct estimate estimate = estimate_stream(arrays, engine->threads);
    estimate.cpu_seconds /= (double)larger(shards, 1);
    estimate.gpu_seconds /= (double)larger(shards, 1);
    for (int side = 0; side < 2 && arrays[side] && engine->device == DEVICE_GPU && !shards; side++)
        if (arrays[side]->source)
            source_read_ahead(arrays[side]->source); // while CUDA starts
    *plan = (struct plan){};
    TRY(engine_choose(engine, estimate, arrays[0]->file, &plan->use_gpu, error));

    for (int side = 0; side < 2 && arrays[side]; side++) {
        unsigned useful =
            engine->chunk_bytes ? engine->threads : count_useful_workers(arrays[side], plan->use_gpu);
        plan->workers = (unsigned)larger(plan->workers, smaller(useful, engine->threads));
    }
    // Shards may run on unlike machines, and must still cut the array alike.
    for (int side = 0; side < 2 && arrays[side]; side++)
        plan->chunk_bytes[side] = engine->chunk_bytes ? engine->chunk_bytes
                                                      : choose_chunk_bytes(arrays[side], arrays[1 - side],
                                                                           shards ? shards : plan->workers,
                                                                           plan->use_gpu && !shards);
    return true;
}
