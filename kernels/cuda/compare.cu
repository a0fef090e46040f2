// A block surveys one part. Threads keep counts and maxima in registers and never an index: the host finds
// places by surveying again, more finely, the few parts that hold something new.
#include "cuda/compare.h"

#include "cuda/device.h"
#include "cuda/element.cuh"
#include "cuda/warp.cuh"

namespace
{

constexpr int THREADS = 256;
constexpr int BLOCKS_A_MULTIPROCESSOR = 3;
constexpr int LOADS_IN_FLIGHT = 4; // a side

struct Survey {
    tile tiles[2];
    pair_rules rules;
    double bar;
    uint64_t steps_limit; // integers or floats this many steps apart, or fewer, match
    surveyed_part *parts;
};

template <typename Word, typename Integer>
__device__ Word gap(Integer a, Integer b)
{
    if constexpr (std::is_same_v<Integer, int32_t>)
        return __sad(a, b, 0);
    else if constexpr (std::is_same_v<Integer, uint32_t>)
        return __usad(a, b, 0);
    else
        return a < b ? Word(b) - Word(a) : Word(a) - Word(b);
}

// One element's value, and for a float its bits too.
template <typename E>
struct Item {
    static constexpr int size = sizeof(typename E::Stored);
    using Word = std::conditional_t<size == 8, uint64_t, uint32_t>;
    using Bits = Element<size == 8 ? DTYPE_U64 : size == 4 ? DTYPE_U32 : size == 2 ? DTYPE_U16 : DTYPE_U8>;

    E::Value value;
    Word bits;

    static __device__ Item of(uint4 words, int i)
    {
        return {Vector<E>{words}[i], Word(Vector<Bits>{words}[i])};
    }

    __device__ Word magnitude() const
    {
        if constexpr (E::is_float)
            return bits & ~(Word(1) << (8 * size - 1));
        else if constexpr (std::is_signed_v<typename E::Stored>)
            return gap<Word>(value, decltype(value){0});
        else
            return value;
    }

    // The distance of two integers, or the ULPs between two finite floats.
    __device__ Word steps_from(Item other) const
    {
        if constexpr (E::is_float)
            return (bits ^ other.bits) >> (8 * size - 1) ? magnitude() + other.magnitude()
                                                         : gap<Word>(bits, other.bits);
        else
            return gap<Word>(value, other.value);
    }
};

// One thread's summary, in the cheapest form that the type allows.
template <typename E, bool TOLERANT>
struct Tally {
    using Word = Item<E>::Word;
    // The products of such integers fit a register, so relative errors compare as fractions.
    static constexpr bool USES_FRACTIONS = !E::is_float && Item<E>::size <= 2;
    static constexpr bool IS_SHORT = std::is_same_v<typename E::Value, float>;

    const Survey &job;
    Word limit;
    double screen;
    uint32_t mismatches = 0, hard_mismatches = 0, missing[2] = {0, 0};
    Word most_steps = 0, numerator = 0, denominator = 1;
    double most_distance = 0, most_relative = 0;

    __device__ explicit Tally(const Survey &given)
        : job(given), limit(Word(smaller(job.steps_limit, Word(-1)))),
          screen(relative_screen(job.bar, IS_SHORT))
    {
    }

    static __device__ double distance_of(Item<E> actual, Item<E> expected)
    {
        return E::is_float ? fabs(double(actual.value) - double(expected.value))
                           : double(actual.steps_from(expected));
    }

    static __device__ double size_of(Item<E> item)
    {
        return E::is_float ? fabs(double(item.value)) : double(item.magnitude());
    }

    // Without branches. True if the pair may have a worse relative error than any so far.
    __device__ bool add_finite(Item<E> actual, Item<E> expected)
    {
        Word steps = actual.steps_from(expected);
        double distance = distance_of(actual, expected);
        most_steps = steps > most_steps ? steps : most_steps;
        bool is_mismatch = steps > limit;
        if constexpr (TOLERANT && std::is_same_v<typename E::Value, double>)
            is_mismatch &= !is_within_tolerance(distance, size_of(expected), job.rules.atol, job.rules.rtol);
        else if constexpr (TOLERANT)
            is_mismatch &= distance > tolerance_at(size_of(expected), job.rules.atol, job.rules.rtol);
        mismatches += is_mismatch;
        if constexpr (E::is_float)
            most_distance = distance > most_distance ? distance : most_distance;
        if constexpr (USES_FRACTIONS) {
            bool is_worse = steps * denominator > numerator * expected.magnitude();
            numerator = is_worse ? steps : numerator;
            denominator = is_worse ? expected.magnitude() : denominator;
        }
        return !USES_FRACTIONS && passes_screen(distance, size_of(expected), screen, IS_SHORT);
    }

    __device__ void divide(const Item<E> *actual, const Item<E> *expected)
    {
#pragma unroll
        for (int i = 0; i < E::per_vector; i++) {
            double distance = distance_of(actual[i], expected[i]);
            if (passes_screen(distance, size_of(expected[i]), screen, IS_SHORT))
                most_relative = fmax(most_relative, distance / size_of(expected[i]));
        }
        screen = relative_screen(fmax(most_relative, job.bar), IS_SHORT);
    }

    // Settles the pairs that are not finite, and leaves zeros in their place.
    __device__ void sift(Item<E> *actual, Item<E> *expected)
    {
#pragma unroll
        for (int i = 0; i < E::per_vector; i++) {
            bool actual_nan = isnan(actual[i].value);
            bool expected_nan = isnan(expected[i].value);
            if (isfinite(actual[i].value) && isfinite(expected[i].value))
                continue;
            missing[0] += actual_nan;
            missing[1] += expected_nan;
            hard_mismatches += actual[i].bits != expected[i].bits && !(actual_nan && expected_nan);
            actual[i] = expected[i] = {};
        }
    }

    __device__ void add_unlike(uint4 actual_words, uint4 expected_words)
    {
        Item<E> actual[E::per_vector];
        Item<E> expected[E::per_vector];
        typename E::Value probe = 0; // NaN or infinite if any is, and if their sum overflows
#pragma unroll
        for (int i = 0; i < E::per_vector; i++) {
            actual[i] = Item<E>::of(actual_words, i);
            expected[i] = Item<E>::of(expected_words, i);
            if constexpr (E::is_float)
                probe += actual[i].value + expected[i].value;
        }
        if constexpr (E::is_float)
            if (!isfinite(probe))
                sift(actual, expected);
        bool passed = false;
#pragma unroll
        for (int i = 0; i < E::per_vector; i++)
            passed |= add_finite(actual[i], expected[i]);
        if (passed)
            divide(actual, expected);
    }

    __device__ void add_vectors(uint4 actual, uint4 expected)
    {
        if ((actual.x ^ expected.x) | (actual.y ^ expected.y) | (actual.z ^ expected.z) |
            (actual.w ^ expected.w)) {
            add_unlike(actual, expected);
        } else if constexpr (E::is_float) {
            uint32_t nans = 0;
#pragma unroll
            for (int i = 0; i < E::per_vector; i++)
                nans += isnan(Vector<E>{actual}[i]);
            missing[0] += nans;
            missing[1] += nans;
        }
    }

    __device__ summary finish() const
    {
        summary found = empty_summary();
        found.mismatches = uint64_t(mismatches) + hard_mismatches;
        found.hard_mismatches = hard_mismatches;
        found.missing[0] = missing[0];
        found.missing[1] = missing[1];
        if (!most_steps)
            return found;
        found.worst[METRIC_RELATIVE] =
            number_from_double(USES_FRACTIONS ? double(numerator) / double(denominator) : most_relative);
        found.worst[E::is_float ? METRIC_ULP : METRIC_ABSOLUTE] = number_from_uint64(most_steps);
        if (E::is_float)
            found.worst[METRIC_ABSOLUTE] = number_from_double(most_distance);
        return found;
    }
};

template <typename E, bool TOLERANT>
__device__ summary survey_vectors(const Survey &job, size_t first, size_t end)
{
    const uint4 *actual = static_cast<const uint4 *>(job.tiles[0].data);
    const uint4 *expected = static_cast<const uint4 *>(job.tiles[1].data);
    Tally<E, TOLERANT> sum(job);
    for (size_t at = first + threadIdx.x; at < end; at += LOADS_IN_FLIGHT * THREADS) {
        uint4 loaded[LOADS_IN_FLIGHT][2] = {}; // zeros add nothing
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            if (at + i * THREADS < end) {
                loaded[i][0] = __ldcs(actual + at + i * THREADS);
                loaded[i][1] = __ldcs(expected + at + i * THREADS);
            }
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            sum.add_vectors(loaded[i][0], loaded[i][1]);
    }
    return sum.finish();
}

// The elements of a rectangle that starts at element `origin`, less `gap` of them from `gap_start` on.
__device__ void survey_elements(const Survey &job, size_t origin, size_t lines, size_t width,
                                size_t gap_start, size_t gap, summary *found)
{
    for (size_t i = threadIdx.x; i < lines * width - gap; i += THREADS) {
        size_t nth = i < gap_start ? i : i + gap;
        size_t line = lines == 1 ? 0 : nth / width;
        size_t offset = origin + nth - line * width;
        summary pair =
            judge_pair(tile_number(&job.tiles[0], line, offset), tile_number(&job.tiles[1], line, offset),
                       have_same_bits(job.tiles, line, offset), &job.rules);
        summary_merge(found, &pair);
    }
}

__device__ void merge_across_warp(summary *found)
{
    for (int distance = WARP / 2; distance; distance /= 2) {
        summary other = shuffle_down(*found, distance);
        summary_merge(found, &other);
    }
}

// Thread 0 gets the result.
__device__ void merge_across_block(summary *found)
{
    __shared__ summary warps[THREADS / WARP];
    merge_across_warp(found);
    if (threadIdx.x % WARP == 0)
        warps[threadIdx.x / WARP] = *found;
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < THREADS / WARP; warp++)
        summary_merge(found, &warps[warp]);
}

template <typename E, bool TOLERANT>
__global__ void __launch_bounds__(THREADS, BLOCKS_A_MULTIPROCESSOR)
    survey_parts(const __grid_constant__ Survey job)
{
    constexpr size_t PER_VECTOR = E::per_vector;
    __shared__ region part; // it lies in host memory, so it is read once
    if (threadIdx.x == 0)
        part = job.parts[blockIdx.x].region;
    __syncthreads();

    const tile &whole = job.tiles[0];
    size_t origin = (part.first_line - whole.region.first_line) * whole.stride + part.first_offset -
                    whole.region.first_offset;
    bool is_run = part.lines == 1 || part.width == whole.stride;
    size_t first = divide_up(origin, PER_VECTOR);
    size_t end = (origin + part.lines * part.width) / PER_VECTOR;
    if (!is_run || end < first || job.rules.bitwise || is_widened(whole.dtype, &job.rules))
        end = first;

    summary found = survey_vectors<E, TOLERANT>(job, first, end);
    survey_elements(job, origin, part.lines, part.width, first * PER_VECTOR - origin,
                    (end - first) * PER_VECTOR, &found);
    merge_across_block(&found);
    if (threadIdx.x == 0)
        job.parts[blockIdx.x].summary = found;
}

} // namespace

bool gpu_survey_prepare(gpu_survey_room **room, size_t *enough, error *error)
{
    static thread_local gpu_survey_room *kept; // pinning takes longer than comparing a small array
    const gpu *card = gpu_start(error);
    TRY(card);
    if (!kept)
        CUDA_TRY(cudaMallocHost(&kept, sizeof *kept), error);
    *room = kept;
    *enough = size_t(card->multiprocessors) * BLOCKS_A_MULTIPROCESSOR;
    return true;
}

bool gpu_survey(const tile *tiles, const pair_rules *rules, double bar, surveyed_part *parts, size_t count,
                cudaStream_t stream, error *error)
{
    Survey job = {{tiles[0], tiles[1]}, *rules, bar, rules->has_ulp ? rules->ulp : 0, parts};
    bool is_tolerant = dtype_is_float(tiles[0].dtype) ? rules->atol > 0 || rules->rtol > 0
                                                      : !find_integer_limit(rules, &job.steps_limit);
    TRY(with_element(tiles[0].dtype, [&](auto element) {
        using E = decltype(element);
        (is_tolerant ? survey_parts<E, true>
                     : survey_parts<E, false>)<<<unsigned(count), THREADS, 0, stream>>>(job);
        return CUDA_OK(cudaGetLastError(), error);
    }));
    return CUDA_OK(cudaStreamSynchronize(stream), error);
}

bool gpu_download_tiles(tile *tiles, void *into, cudaStream_t stream, error *error)
{
    size_t size = dtype_size(tiles[0].dtype);
    region part = tiles[0].region;
    size_t line_bytes = part.width * size;
    for (int side = 0; side < 2; side++) {
        char *copy = static_cast<char *>(into) + side * part.lines * line_bytes;
        if (part.lines == 1 || part.width == tiles[side].stride)
            CUDA_TRY(cudaMemcpyAsync(copy, tiles[side].data, part.lines * line_bytes, cudaMemcpyDeviceToHost,
                                     stream),
                     error);
        else
            CUDA_TRY(cudaMemcpy2DAsync(copy, line_bytes, tiles[side].data, tiles[side].stride * size,
                                       line_bytes, part.lines, cudaMemcpyDeviceToHost, stream),
                     error);
        tiles[side].data = copy;
        tiles[side].stride = part.width;
    }
    return CUDA_OK(cudaStreamSynchronize(stream), error);
}
