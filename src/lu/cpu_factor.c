// Each strip takes the terms of all the strips to its left, in order, and is then factored. It takes those of
// earlier panels a panel at a time, and those of its own panel a strip at a time. There are no barriers: a
// thread claims whichever strips can move on, those next to be factored first, so the panels run ahead of the
// bulk of the update.
#include "lu/cpu_factor.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "lu/team.h"

// The rows of U that a task multiplies by should stay in the second-level cache.
#define CACHED_SQUARES 64

struct strip_state {
    size_t taken; // strips whose terms it has
    bool is_claimed;
};

struct schedule {
    const struct matrix *matrix;
    struct blocking blocking;
    size_t strips;
    int32_t *pivots;
    double *scratch; // only one strip is factored at a time
    void (*progress)(void *context, size_t columns);
    void *context;

    pthread_mutex_t lock;
    struct beacon beacon;
    struct strip_state *states;
    size_t factored;
    _Atomic size_t next_to_sort;
};

// `count` strips from `first` take the terms of `depth` strips from `from`. With no depth, `first` is
// factored.
struct task {
    size_t first, count, from, depth;
};

struct blocking choose_blocking(size_t n, unsigned threads)
{
    // Wide panels pass over the matrix less often, and narrow ones keep other threads waiting less.
    size_t strips = divide_up(n, STRIP);
    size_t useful_threads = strips < 12 ? 1 : strips / 4;
    return (struct blocking){(unsigned)smaller(threads, useful_threads), strips < 128 ? 4 : 8};
}

static size_t panel_start(const struct schedule *schedule, size_t strip)
{
    return strip - strip % schedule->blocking.panel;
}

static size_t next_depth(const struct schedule *schedule, size_t strip)
{
    size_t taken = schedule->states[strip].taken;
    return taken < panel_start(schedule, strip) ? schedule->blocking.panel : taken < strip;
}

static bool can_move(const struct schedule *schedule, size_t strip)
{
    const struct strip_state *state = &schedule->states[strip];
    return !state->is_claimed && state->taken + next_depth(schedule, strip) <= schedule->factored;
}

// Has a count of zero if no strip can move.
static struct task claim(struct schedule *schedule)
{
    const struct strip_state *states = schedule->states;
    size_t panel = schedule->blocking.panel;
    size_t urgent_end = panel_start(schedule, schedule->factored) + panel;
    size_t first = SIZE_MAX;
    for (size_t strip = schedule->factored; strip < schedule->strips; strip++) {
        if (can_move(schedule, strip) && (first == SIZE_MAX || states[strip].taken < states[first].taken))
            first = strip;
        if (first < urgent_end)
            break;
    }
    if (first == SIZE_MAX)
        return (struct task){};

    struct task task = {first, 1, states[first].taken, next_depth(schedule, first)};
    // Wide tasks read L less often, and narrow ones leave work for every thread.
    size_t shared = first < urgent_end ? panel : schedule->strips - schedule->factored;
    size_t widest =
        task.depth ? smaller(shared / schedule->blocking.threads, CACHED_SQUARES / task.depth) : 1;
    size_t end =
        smaller(smaller(first + widest, schedule->strips), first < urgent_end ? urgent_end : SIZE_MAX);
    while (first + task.count < end && !states[first + task.count].is_claimed &&
           states[first + task.count].taken == task.from)
        task.count++;
    for (size_t i = 0; i < task.count; i++)
        schedule->states[first + i].is_claimed = true;
    return task;
}

static void release(struct schedule *schedule, struct task task)
{
    for (size_t i = 0; i < task.count; i++)
        schedule->states[task.first + i] = (struct strip_state){task.from + task.depth, false};
    if (task.count && !task.depth)
        schedule->factored++;
}

// Gives a strip the swaps of the strips from `from` to `end`.
static void swap_rows(const struct schedule *schedule, size_t strip, size_t from, size_t end)
{
    lu_strip_kernels()->swap_rows(matrix_at(schedule->matrix, 0, strip * STRIP), from * STRIP, end * STRIP,
                                  schedule->pivots);
}

static void update(const struct schedule *schedule, struct task task)
{
    const struct matrix *matrix = schedule->matrix;
    for (size_t i = 0; i < task.count; i++)
        swap_rows(schedule, task.first + i, task.from, task.from + task.depth);
    size_t top = task.from * STRIP;
    size_t depth = task.depth * STRIP;
    size_t left = task.first * STRIP;
    struct corner u = matrix_corner(matrix, top, left);
    lu_update_kernels()->solve_triangle(u, matrix_corner(matrix, top, top), depth, task.count * STRIP, false);
    lu_update_kernels()->subtract_product(
        matrix_corner(matrix, top + depth, left), matrix_corner(matrix, top + depth, top), u,
        schedule->strips * STRIP - top - depth, task.count * STRIP, depth, false);
}

static void factor_strip(const struct schedule *schedule, size_t strip)
{
    lu_strip_kernels()->factor(matrix_at(schedule->matrix, 0, strip * STRIP), strip * STRIP,
                               schedule->strips * STRIP, schedule->pivots, schedule->scratch);
    size_t end = strip + 1;
    if (end % schedule->blocking.panel && end < schedule->strips)
        return;
    // Nobody is reading the panel now, and from here on it is read as a whole.
    for (size_t left = panel_start(schedule, strip); left < strip; left++)
        swap_rows(schedule, left, left + 1, end);
    if (schedule->progress)
        schedule->progress(schedule->context, smaller(end * STRIP, schedule->matrix->rows));
}

static void work(void *context, unsigned)
{
    struct schedule *schedule = context;
    for (struct task task = {};;) {
        // The thread that readies a strip gets it, and has it in its cache.
        pthread_mutex_lock(&schedule->lock);
        bool has_news = task.count;
        release(schedule, task);
        task = claim(schedule);
        bool is_done = schedule->factored == schedule->strips;
        unsigned seen = schedule->beacon.flashes;
        pthread_mutex_unlock(&schedule->lock);
        if (has_news)
            beacon_flash(&schedule->beacon);
        if (is_done)
            break;
        if (!task.count)
            beacon_wait(&schedule->beacon, seen);
        else if (task.depth)
            update(schedule, task);
        else
            factor_strip(schedule, task.first);
    }
    // L still lacks the swaps of the later panels.
    for (size_t strip = schedule->next_to_sort++; strip < schedule->strips; strip = schedule->next_to_sort++)
        swap_rows(schedule, strip, panel_start(schedule, strip) + schedule->blocking.panel, schedule->strips);
}

bool cpu_factor(const struct matrix *matrix, struct blocking blocking, int32_t *pivots,
                void (*progress)(void *context, size_t columns), void *context, struct error *error)
{
    size_t strips = divide_up(matrix->rows, STRIP);
    struct matrix scratch;
    TRY(matrix_create_strips(&scratch, (strips + 1) * STRIP, STRIP, error));
    struct schedule schedule = {
        .matrix = matrix,
        .blocking = blocking,
        .strips = strips,
        .pivots = pivots,
        .scratch = scratch.whole.data,
        .progress = progress,
        .context = context,
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .beacon = BEACON_INITIALIZER,
        .states = allocate(strips, sizeof(struct strip_state), error),
    };
    bool has_room = schedule.states != nullptr;
    if (has_room)
        parallel_run(blocking.threads, work, &schedule);
    for (size_t i = matrix->rows; i < strips * STRIP; i++)
        *matrix_at(matrix, i, i) = 1;
    free(schedule.states);
    matrix_free(&scratch);
    return has_room;
}
