#include "lu/backend.h"

#include "base/log.h"

void show_factoring(void *problem, size_t columns)
{
    enum { STEPS = 10000 };
    double left = 1 - (double)columns / (double)((const struct problem *)problem)->n;
    log_progress("factoring", (uint64_t)(STEPS * (1 - left * left * left)), STEPS);
}

bool host_has_room(struct problem problem, size_t columns, struct error *error)
{
    double n = (double)problem.n;
    double bytes = sizeof(double) * n * ((double)columns + 2 * (double)problem.sides);
    return memory_has_room(bytes) ||
           fail(error,
                "too little memory: a %zu by %zu matrix takes %.3g GB%s, and %.3g GB are free; use a larger "
                "machine",
                problem.n, problem.n, bytes * 1e-9, problem.sides ? " with --solve" : "",
                (double)memory_available() * 1e-9);
}
