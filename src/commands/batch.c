#include "commands/batch.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/parallel.h"
#include "base/span.h"
#include "commands/batch_order.h"
#include "input/formats/format.h"
#include "input/joined/joined.h"
#include "shard/share.h"

// A file with more than this for each thread keeps them all busy by itself.
#define BYTES_PER_THREAD MIB
// With more columns than this, what a command keeps in memory may be large.
#define NARROW 1024

#define SPARE_DESCRIPTORS 16
#define DESCRIPTORS_PER_FILE 2

struct batch {
    const struct options *options;
    const struct printer *printer;
    array_task task;
    unsigned workers;
    struct order order;
    atomic_uint statuses; // a bit for each that was seen

    // Of the files that have yet to be worked on alone; touched only in turn.
    uint64_t bytes_ahead;
    bool has_counted_bytes;
};

struct file_run {
    struct batch *batch;
    struct turn *turn;
    const char *file;
    uint64_t bytes; // UNKNOWN_SIZE for a pipe
    bool is_alone;

    struct read_options read;
    struct printer printer;
    struct job job;
};

static void note_status(struct batch *batch, enum status status)
{
    batch->statuses |= 1U << status;
}

// A failure of standard output is reported once, at the end.
static void report(struct batch *batch, const struct error *error)
{
    struct error ignored;
    if (console_check(&ignored))
        log_error(error);
    note_status(batch, STATUS_TROUBLE);
}

static bool is_large(const struct batch *batch, uint64_t bytes)
{
    return batch->workers == 1 || bytes > batch->options->engine.threads * BYTES_PER_THREAD;
}

// How many times this file's work is still to come, for `auto` to weigh against starting CUDA.
static double work_ahead(struct file_run *run)
{
    struct batch *batch = run->batch;
    const struct options *options = batch->options;
    if (options->joining || run->bytes == UNKNOWN_SIZE || !run->bytes || !is_large(batch, run->bytes))
        return 0;
    if (batch->has_counted_bytes)
        batch->bytes_ahead -= smaller(run->bytes, batch->bytes_ahead);
    for (size_t i = run->turn->index + 1; !batch->has_counted_bytes && i < options->file_count; i++) {
        uint64_t bytes = input_file_size(options->files[i]);
        batch->bytes_ahead += bytes != UNKNOWN_SIZE && is_large(batch, bytes) ? bytes : 0;
    }
    batch->has_counted_bytes = true;
    return (double)batch->bytes_ahead / (double)run->bytes;
}

static void give_threads(struct file_run *run, unsigned threads)
{
    run->job.engine.threads = run->read.threads = run->printer.threads = threads;
}

// Waits for the earlier files, and then takes all the threads and the console, and may take the GPU.
static void go_alone(struct file_run *run)
{
    if (run->is_alone)
        return;
    turn_await(run->turn);
    log_divert(nullptr, nullptr);
    run->is_alone = true;
    run->printer.divert = nullptr;
    run->job.engine.is_beside_others = false;
    give_threads(run, run->batch->options->engine.threads);
    if (run->job.engine.device == DEVICE_AUTO)
        run->job.engine.work_ahead = work_ahead(run);
}

// Unpacking keeps one thread busy at most, so such a file stays beside others unless it may take much memory.
static bool needs_to_be_alone(const struct file_run *run, const struct input *input,
                              const struct array *array)
{
    const struct shape *shape = &array->schema.shape;
    if (input->packing && run->job.options->scope != SCOPE_ROW && shape_columns(shape) <= NARROW)
        return false;
    return is_large(run->batch, larger(array->input_bytes, run->bytes));
}

// False, with nothing reported, if the GPU failed and the CPU should start over.
static bool run_task(struct file_run *run, struct array *array)
{
    struct error error;
    enum status status = STATUS_OK;
    if (run->batch->task(&run->job, array, &status, &error)) {
        note_status(run->batch, status);
        return true;
    }
    if (error.is_gpu_fault && run->job.engine.device == DEVICE_AUTO && run->bytes != UNKNOWN_SIZE) {
        log_detail(array->file, "%s; starting over on the CPU", error.message);
        run->job.engine.device = DEVICE_CPU;
        return false;
    }
    error_blame(&error, array->file);
    if (array->name && !run->job.options->joining && !strcmp(error.file, array->file))
        snprintf(error.file, sizeof error.file, "%s:%s", array->file, array->name);
    report(run->batch, &error);
    return true;
}

static bool is_pipe(const char *file)
{
    return file && input_file_size(file) == UNKNOWN_SIZE;
}

static bool check_one_result(const struct options *options, size_t count, struct error *error)
{
    const char *option = options->engine.shard.count    ? "--shard"
                         : is_pipe(options->mean3.pair) ? "--pair from a pipe"
                         : is_pipe(options->lu.solve)   ? "--solve from a pipe"
                                                        : options_file_writer(options);
    return count == 1 || !option ||
           fail(error,
                "%s takes one array, not %zu; pick one (FILE:NAME), or join files with --concat or --stack",
                option, count);
}

// Returns the array to start over from, or SIZE_MAX.
static size_t run_on_arrays(struct file_run *run, struct input *input, size_t first)
{
    struct error error;
    size_t skipped = 0;
    for (size_t i = first; i < input->count && console_check(&error); i++) {
        struct array array;
        if (input_open_array(input, i, &array, &error)) {
            if (needs_to_be_alone(run, input, &array))
                go_alone(run);
            bool is_done = run_task(run, &array);
            array_close(&array);
            if (!is_done)
                return i;
        } else if (input->lacks_numbers && !input->picked_by_name && ++skipped < input->count) {
            log_note(error.file, "%s", error.message);
        } else {
            report(run->batch, &error);
        }
    }
    return SIZE_MAX;
}

static void run_on_file(struct file_run *run)
{
    for (size_t first = 0; first != SIZE_MAX;) {
        struct error error;
        struct input input;
        if (!input_open(&input, run->file, &run->read, &error)) {
            report(run->batch, &error);
            return;
        }
        run->printer.has_several_arrays = input.count > 1;
        if (check_one_result(run->job.options, input.count, &error)) {
            first = run_on_arrays(run, &input, first);
        } else {
            error_blame(&error, input.file);
            report(run->batch, &error);
            first = SIZE_MAX;
        }
        input_close(&input);
    }
}

static size_t files_that_can_be_open(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return 1;
    return larger((limit.rlim_cur - smaller(limit.rlim_cur, SPARE_DESCRIPTORS)) / DESCRIPTORS_PER_FILE, 1);
}

static void run_on_joined_files(struct file_run *run)
{
    const struct options *options = run->job.options;
    struct share share = {0, options->file_count};
    run->job.has_own_files = share_files(options, &share);
    if (run->job.has_own_files)
        run->job.engine.shard = (struct shard){0, 0};
    struct joined_files files = {
        .names = options->files + share.first,
        .count = share.count,
        .stacks = options->joining == JOIN_STACK,
        .options = &run->read,
        // Shards must cut one array alike, whatever their limits.
        .most_open = run->job.engine.shard.count ? SIZE_MAX : files_that_can_be_open(),
        .model = share.first ? options->files[0] : nullptr,
    };
    for (bool is_done = false; !is_done;) {
        struct error error;
        struct array array;
        if (!joined_open(&files, &array, &error)) {
            report(run->batch, &error);
            return;
        }
        run->bytes = array.input_bytes;
        is_done = run_task(run, &array);
        array_close(&array);
    }
}

static void hold_message(void *turn, struct span line)
{
    turn_write(turn, PASSAGE_MESSAGE, line);
}

static void take_files(void *context, unsigned)
{
    struct batch *batch = context;
    const struct options *options = batch->options;
    for (struct turn *turn; (turn = turn_take(&batch->order)); turn_end(turn)) {
        struct file_run run = {batch, turn, options->files[turn->index], .read = options->read,
                               .printer = *batch->printer};
        run.bytes = input_file_size(run.file);
        run.job = (struct job){options, options->engine, &run.printer, false};
        run.job.engine.is_beside_others = true;
        run.printer.divert = turn_write;
        run.printer.divert_context = turn;
        give_threads(&run, options->engine.threads / batch->workers);
        log_divert(hold_message, turn);

        const struct format *named = is_large(batch, run.bytes) ? format_of_name(span_of(run.file)) : nullptr;
        if (batch->workers == 1 || run.bytes == UNKNOWN_SIZE ||
            (is_large(batch, run.bytes) && !(named && named->unpack)))
            go_alone(&run);
        if (options->joining)
            run_on_joined_files(&run);
        else
            run_on_file(&run);
        log_divert(nullptr, nullptr);
    }
}

static unsigned count_workers(const struct options *options, size_t files)
{
    // One card serves one array at a time, and a second input may be large even if the first is small.
    if (options->engine.device == DEVICE_GPU || options->mean3.pair || options->lu.solve)
        return 1;
    return (unsigned)smaller(smaller(options->engine.threads, files), files_that_can_be_open());
}

// By default each file's memory would go back to the system and be faulted in again, which doubles a small
// one's time.
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 8 * MIB);
}

enum status run_on_each_array(const struct options *options, struct printer *printer, array_task task)
{
    size_t files = options->joining ? 1 : options->file_count;
    printer->has_several_files = files > 1;
    if (options->file_count > 1)
        keep_freed_memory();
    struct batch batch = {options, printer, task, .workers = count_workers(options, files)};
    struct error error;
    bool succeeded =
        check_one_result(options, files, &error) && order_init(&batch.order, files, batch.workers, &error);
    if (succeeded)
        parallel_run(batch.workers, take_files, &batch);
    order_free(&batch.order);
    if (!succeeded || !console_check(&error)) {
        log_error(&error);
        return STATUS_TROUBLE;
    }
    return batch.statuses >> STATUS_TROUBLE ? STATUS_TROUBLE
           : batch.statuses >> STATUS_NO    ? STATUS_NO
                                            : STATUS_OK;
}
