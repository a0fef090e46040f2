// The least that the GPU engine must do: start CUDA, and copy any files to the card through a ring of pinned
// buffers. Prints the seconds that the ring took, pinning included.
#include <stdio.h>

#include "base/parallel.h"
#include "cuda/device.h"
#include "mapped.h"

#define MOST_BUFFERS 12

struct ring {
    struct mapped file;
    struct ring_buffer {
        void *pinned, *card;
        cudaStream_t stream;
    } buffers[MOST_BUFFERS];
};

static bool copy_pieces(void *context, uint64_t index, unsigned worker, struct error *error)
{
    (void)worker;
    struct ring *ring = context;
    struct ring_buffer *buffer = &ring->buffers[index];
    if (!buffer->stream) {
        CUDA_TRY(cudaStreamCreateWithFlags(&buffer->stream, cudaStreamNonBlocking), error);
        CUDA_TRY(cudaHostAlloc(&buffer->pinned, PIECE_BYTES, cudaHostAllocDefault), error);
        CUDA_TRY(cudaMalloc(&buffer->card, PIECE_BYTES), error);
    }
    for (struct span piece = next_piece(&ring->file); piece.size; piece = next_piece(&ring->file)) {
        memcpy(buffer->pinned, piece.data, piece.size);
        CUDA_TRY(
            cudaMemcpyAsync(buffer->card, buffer->pinned, piece.size, cudaMemcpyHostToDevice, buffer->stream),
            error);
        CUDA_TRY(cudaStreamSynchronize(buffer->stream), error);
    }
    return true;
}

static bool copy_files(int count, char **paths, struct error *error)
{
    static struct ring ring;
    TRY(gpu_start(error));
    double began = seconds_now();
    unsigned threads = (unsigned)smaller(available_cpus(), MOST_BUFFERS);
    for (int i = 0; i < count; i++)
        TRY(map_whole(paths[i], &ring.file, error) &&
            parallel_for(threads, threads, copy_pieces, &ring, error));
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
