// The least that the GPU engine must do: start CUDA, and copy any files to the card through a ring of pinned
// buffers. Prints the seconds that the ring took, pinning included.
#include <stdio.h>

#include "base/parallel.h"
#include "cuda/lane.h"
#include "mapped.h"

#define MOST_BUFFERS 8

static bool copy_pieces(void *file, uint64_t, unsigned, struct error *error)
{
    struct gpu_lane *lane = lane_acquire(error);
    TRY(lane && lane_prepare(lane, PIECE_BYTES, error) &&
        card_buffer_reserve(&lane->bytes, PIECE_BYTES, error));
    for (struct span piece = next_piece(file); piece.size; piece = next_piece(file)) {
        memcpy(lane->pinned, piece.data, piece.size);
        CUDA_TRY(
            cudaMemcpyAsync(lane->bytes.data, lane->pinned, piece.size, cudaMemcpyHostToDevice, lane->stream),
            error);
        CUDA_TRY(cudaStreamSynchronize(lane->stream), error);
    }
    lane_release(lane);
    return true;
}

static bool copy_files(int count, char **paths, struct error *error)
{
    struct mapped file;
    TRY(gpu_start(error));
    double began = seconds_now();
    unsigned threads = (unsigned)smaller(available_cpus(), MOST_BUFFERS);
    for (int i = 0; i < count; i++)
        TRY(map_whole(paths[i], &file, error) && parallel_for(threads, threads, copy_pieces, &file, error));
    printf("%.6f\n", seconds_now() - began);
    return true;
}

int main(int count, char **arguments)
{
    struct error error;
    if (copy_files(count - 1, arguments + 1, &error))
        return STATUS_OK;
    log_error(&error);
    return STATUS_TROUBLE;
}
