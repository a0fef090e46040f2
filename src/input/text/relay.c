#include "input/text/relay.h"

#include <sched.h>

// Sleeping and waking take longer than most waits do.
#define YIELDS_BEFORE_SLEEP 100

void relay_init(struct relay *relay, uint64_t first_line)
{
    *relay = (struct relay){
        .lock = PTHREAD_MUTEX_INITIALIZER, .judged = PTHREAD_COND_INITIALIZER, .place.line = first_line};
}

static enum verdict judge(struct relay *relay, struct leg *leg)
{
    struct place *place = &relay->place;
    leg->before = *place;
    if (leg->is_lost)
        relay->has_stopped = true;
    if (relay->has_stopped || place->offset >= leg->limit)
        return VERDICT_VOID;
    if (leg->start != place->offset)
        return VERDICT_WRONG;
    *place = (struct place){leg->end, place->row + leg->rows, place->line + leg->lines};
    relay->has_stopped = leg->stops;
    return VERDICT_RIGHT;
}

void relay_post(struct relay *relay, struct leg *leg)
{
    leg->verdict = VERDICT_PENDING;
    pthread_mutex_lock(&relay->lock);
    struct leg **link = &relay->posted;
    while (*link && (*link)->chunk < leg->chunk)
        link = &(*link)->next;
    leg->next = *link;
    *link = leg;

    bool is_next = leg->chunk == relay->next_chunk;
    while (relay->posted && relay->posted->chunk == relay->next_chunk) {
        struct leg *first = relay->posted;
        relay->posted = first->next;
        enum verdict verdict = judge(relay, first);
        relay->next_chunk += verdict != VERDICT_WRONG;
        first->verdict = verdict; // last, since its owner may now leave
    }
    pthread_mutex_unlock(&relay->lock);
    if (is_next)
        pthread_cond_broadcast(&relay->judged);
}

enum verdict relay_wait(struct relay *relay, const struct leg *leg)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && leg->verdict == VERDICT_PENDING; i++)
        sched_yield();
    if (leg->verdict == VERDICT_PENDING) {
        pthread_mutex_lock(&relay->lock);
        while (leg->verdict == VERDICT_PENDING)
            pthread_cond_wait(&relay->judged, &relay->lock);
        pthread_mutex_unlock(&relay->lock);
    }
    return leg->verdict;
}
