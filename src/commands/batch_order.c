#include "commands/batch_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"

#define MOST_HELD (256 * KIB)
#define TURNS_PER_WORKER 8

// Followed by its text.
struct held_passage {
    enum passage passage;
    size_t size;
};

bool order_init(struct order *order, uint64_t count, unsigned workers, struct error *error)
{
    *order =
        (struct order){.lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER, .count = count};
    TRY(order->turns = allocate(workers, TURNS_PER_WORKER * sizeof *order->turns, error));
    order->turn_count = (size_t)workers * TURNS_PER_WORKER;
    return true;
}

void order_free(struct order *order)
{
    for (size_t i = 0; i < order->turn_count; i++)
        buffer_free(&order->turns[i].held);
    free(order->turns);
}

struct turn *turn_take(struct order *order)
{
    struct error ignored;
    struct turn *turn = nullptr;
    pthread_mutex_lock(&order->lock);
    while (order->next < order->count && order->next - order->current == order->turn_count)
        pthread_cond_wait(&order->moved, &order->lock);
    if (order->next < order->count && console_check(&ignored)) {
        turn = &order->turns[order->next % order->turn_count];
        *turn = (struct turn){.order = order, .index = order->next++, .held = turn->held};
    }
    pthread_mutex_unlock(&order->lock);
    return turn;
}

static void print_held(struct turn *turn)
{
    const char *held = turn->held.data;
    for (size_t at = 0; at < turn->held_size;) {
        struct held_passage head;
        memcpy(&head, held + at, sizeof head);
        console_write(head.passage, (struct span){held + at + sizeof head, head.size});
        at += sizeof head + head.size;
    }
    turn->held_size = 0;
}

void turn_await(struct turn *turn)
{
    struct order *order = turn->order;
    if (turn->has_come)
        return;
    pthread_mutex_lock(&order->lock);
    while (order->current != turn->index || order->is_printing)
        pthread_cond_wait(&order->moved, &order->lock);
    pthread_mutex_unlock(&order->lock);
    turn->has_come = true;
    print_held(turn);
}

void turn_write(void *context, enum passage passage, struct span text)
{
    struct turn *turn = context;
    struct held_passage head = {passage, text.size};
    size_t size = turn->held_size + sizeof head + text.size;
    struct error ignored; // with no memory to hold it, the text can wait
    if (turn->has_come || size > MOST_HELD || !buffer_reserve(&turn->held, size, 1, &ignored)) {
        turn_await(turn);
        console_write(passage, text);
        return;
    }
    memcpy(mempcpy((char *)turn->held.data + turn->held_size, &head, sizeof head), text.data, text.size);
    turn->held_size = size;
}

static uint64_t count_finished(const struct order *order)
{
    uint64_t count = 0;
    while (order->current + count < order->next &&
           order->turns[(order->current + count) % order->turn_count].is_over)
        count++;
    return count;
}

void turn_end(struct turn *turn)
{
    struct order *order = turn->order;
    pthread_mutex_lock(&order->lock);
    turn->is_over = true;
    for (uint64_t count; !order->is_printing && (count = count_finished(order));) {
        order->is_printing = true;
        pthread_mutex_unlock(&order->lock);
        for (uint64_t i = order->current; i < order->current + count; i++)
            print_held(&order->turns[i % order->turn_count]);
        console_settle();
        if (order->count > 1)
            log_progress("files", order->current + count, order->count);
        pthread_mutex_lock(&order->lock);
        order->current += count;
        order->is_printing = false;
        pthread_cond_broadcast(&order->moved);
    }
    pthread_mutex_unlock(&order->lock);
}
