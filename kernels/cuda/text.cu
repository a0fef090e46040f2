// Two kernels. The first counts the cells that start in each section. The second lists them, and from the
// counts knows each one's row and column; its threads then convert a cell each.
#include "cuda/text.h"
#include "cuda/warp.cuh"

#include <pthread.h>

namespace
{

constexpr int THREADS = 256;

constexpr int THREAD_BYTES = TEXT_SECTION / THREADS;

static_assert(THREAD_BYTES == 32, "a thread holds a bit for each of its bytes");

__device__ power_of_ten card_powers[POWER_COUNT];

struct marks {
    uint32_t starts;
    uint32_t line_breaks;
    bool needs_host;
};

__device__ bool ends_cell(char c, char delimiter)
{
    return is_line_break(c) || (delimiter == BLANKS ? is_blank(c) : c == delimiter);
}

// Looks at a thread's bytes, and the one before them.
__device__ marks mark_bytes(const char *text, char delimiter)
{
    uint4 loaded[2] = {reinterpret_cast<const uint4 *>(text)[0], reinterpret_cast<const uint4 *>(text)[1]};
    const char *bytes = reinterpret_cast<const char *>(loaded);
    marks marks = {0, 0, false};
    char before = text[-1];
#pragma unroll
    for (int i = 0; i < THREAD_BYTES; i++) {
        char c = bytes[i];
        bool starts = delimiter == BLANKS
                          ? ends_cell(before, BLANKS) && !ends_cell(c, BLANKS)
                          : before == delimiter || (is_line_break(before) && !is_line_break(c));
        marks.starts |= static_cast<uint32_t>(starts) << i;
        marks.line_breaks += c == '\r' || (c == '\n' && before != '\r');
        marks.needs_host |= c == '"' || (c == '#' && (is_blank(before) || is_line_break(before)));
        before = c;
    }
    return marks;
}

// The sum of `value` over the threads before this one, and in `total` over the whole block.
__device__ uint32_t sum_before(uint32_t value, uint32_t *total)
{
    __shared__ uint32_t warp_sums[THREADS / WARP];
    uint32_t sum = value;
    for (unsigned step = 1; step < WARP; step *= 2) {
        uint32_t below = __shfl_up_sync(ALL_LANES, sum, step);
        sum += threadIdx.x % WARP >= step ? below : 0;
    }
    __syncthreads(); // an earlier call may still be reading
    if (threadIdx.x % WARP == WARP - 1)
        warp_sums[threadIdx.x / WARP] = sum;
    __syncthreads();
    *total = 0;
    for (unsigned warp = 0; warp < THREADS / WARP; warp++) {
        sum += warp < threadIdx.x / WARP ? warp_sums[warp] : 0;
        *total += warp_sums[warp];
    }
    return sum - value;
}

__global__ void __launch_bounds__(THREADS) count_cells(text_job job)
{
    const char *section = job.text + static_cast<size_t>(blockIdx.x) * TEXT_SECTION;
    marks marks = mark_bytes(section + threadIdx.x * THREAD_BYTES, job.dialect.delimiter);
    if (marks.needs_host)
        job.report->needs_host = 1;
    uint32_t counts;
    sum_before(marks.line_breaks << 16 | __popc(marks.starts), &counts);
    if (threadIdx.x == 0) {
        job.section_cells[blockIdx.x] = counts & 0xffff;
        atomicAdd(&job.report->cells, counts & 0xffff);
        atomicAdd(&job.report->line_breaks, counts >> 16);
    }
}

// `start` has at least TEXT_MARGIN bytes on either side; a longer cell or gap is left to the host.
__device__ bool decode_cell(const text_job &job, const char *start, uint32_t index)
{
    char delimiter = job.dialect.delimiter;
    uint32_t row = index / static_cast<uint32_t>(job.dialect.cells);
    uint32_t column = index - row * static_cast<uint32_t>(job.dialect.cells);
    int gap = 1;
    while (delimiter == BLANKS && gap < TEXT_MARGIN && is_blank(start[-gap]))
        gap++;
    if (gap == TEXT_MARGIN || is_line_break(start[-gap]) != (column == 0) || row >= job.most_rows)
        return false;
    int slot = column >= job.width ? 0 : job.slots ? job.slots[column] : static_cast<int>(column);
    if (slot < 0)
        return true;

    span cell = {start, 0};
    while (cell.size < TEXT_MARGIN && !ends_cell(start[cell.size], delimiter))
        cell.size++;
    if (cell.size == TEXT_MARGIN)
        return false;
    cell = trim_blanks(cell);
    if (column >= job.width)
        return !cell.size;
    number number;
    cell_kind kind = cell_parse(cell, job.dialect.point, card_powers, &number);
    if (kind == CELL_HARD || kind == CELL_WIDE)
        return false;
#pragma unroll
    for (uint32_t i = 0; i < MOST_LISTED_NUMBERS; i++)
        kind = i < job.listed_count && number.value == job.listed[i] ? CELL_MISSING : kind;

    uint8_t *kinds = reinterpret_cast<uint8_t *>(job.report + 1);
    if (kind == CELL_FLOAT && !kinds[slot])
        kinds[slot] = CELL_FLOAT;
    job.values[static_cast<size_t>(row) * job.selected + slot] = kind == CELL_MISSING ? NAN : number.value;
    return kind != CELL_MISSING || !job.forbids_missing;
}

__global__ void __launch_bounds__(THREADS) decode_cells(text_job job)
{
    constexpr int COPIED = (TEXT_SECTION + 2 * TEXT_MARGIN) / sizeof(uint4);
    __shared__ uint4 copy[COPIED];
    __shared__ uint16_t starts[TEXT_SECTION];
    const char *source = job.text + static_cast<size_t>(blockIdx.x) * TEXT_SECTION - TEXT_MARGIN;
    for (int i = threadIdx.x; i < COPIED; i += THREADS)
        copy[i] = reinterpret_cast<const uint4 *>(source)[i];
    const char *section = reinterpret_cast<const char *>(copy) + TEXT_MARGIN;

    uint32_t earlier = 0;
    for (uint32_t i = threadIdx.x; i < blockIdx.x; i += THREADS)
        earlier += job.section_cells[i];
    uint32_t first_index;
    sum_before(earlier, &first_index); // its barriers also publish the copy

    uint32_t found = mark_bytes(section + threadIdx.x * THREAD_BYTES, job.dialect.delimiter).starts;
    uint32_t count;
    for (uint32_t at = sum_before(__popc(found), &count); found; found &= found - 1)
        starts[at++] = static_cast<uint16_t>(threadIdx.x * THREAD_BYTES + __ffs(found) - 1);
    __syncthreads();

    for (uint32_t i = threadIdx.x; i < count; i += THREADS)
        if (!decode_cell(job, section + starts[i], first_index + i))
            job.report->needs_host = 1;
}

cudaError_t upload_status;

void upload_powers()
{
    upload_status = cudaMemcpyToSymbol(card_powers, powers_of_ten, sizeof powers_of_ten);
    // The copy may return before it has arrived, and the lanes' streams do not wait for it.
    if (upload_status == cudaSuccess)
        upload_status = cudaStreamSynchronize(nullptr);
}

} // namespace

bool text_decode_on_card(const text_job *job, cudaStream_t stream, error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, upload_powers);
    TRY(cuda_succeeded(upload_status, "cudaMemcpyToSymbol", error));
    count_cells<<<job->sections, THREADS, 0, stream>>>(*job);
    CUDA_TRY(cudaGetLastError(), error);
    decode_cells<<<job->sections, THREADS, 0, stream>>>(*job);
    CUDA_TRY(cudaGetLastError(), error);
    return true;
}
