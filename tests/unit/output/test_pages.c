#include "../support/support.h"
#include "output/pages.h"

#define COUNT 1000000

struct tally {
    uint64_t failing_item, failing_write;
    uint64_t seen, writes;
    bool is_out_of_order;
};

static bool format_numbers(const void *context, uint64_t first, size_t count, struct page *page,
                           struct error *error)
{
    const struct tally *tally = context;
    for (uint64_t i = first; i < first + count; i++) {
        if (i >= tally->failing_item)
            return fail_at(error, i, "cannot format");
        page_add(page, (struct span){(const char *)&i, sizeof i});
    }
    return true;
}

static bool check_numbers(void *context, struct span bytes, struct error *error)
{
    struct tally *tally = context;
    if (tally->writes++ == tally->failing_write)
        return fail(error, "cannot write");
    for (size_t at = 0; at < bytes.size; at += sizeof tally->seen, tally->seen++)
        tally->is_out_of_order |= memcmp(bytes.data + at, &tally->seen, sizeof tally->seen) != 0;
    return true;
}

static bool write_numbers(struct tally *tally, size_t typical_size, unsigned threads, struct error *error)
{
    struct items items = {COUNT, typical_size, format_numbers, tally};
    bool written = write_pages(&items, (struct destination){check_numbers, tally}, threads, error);
    cr_assert_not(tally->is_out_of_order);
    return written;
}

// A typical size of 1 is far too small, so pages fill up before their turn.
Test(pages, keep_order_whatever_the_threads_and_the_estimate)
{
    struct error error;
    for (size_t typical_size = 1; typical_size <= 512; typical_size *= 8)
        for (unsigned threads = 1; threads <= 27; threads *= 3) {
            struct tally tally = {.failing_item = COUNT, .failing_write = COUNT};
            assert_ok(write_numbers(&tally, typical_size, threads, &error));
            cr_assert_eq(tally.seen, COUNT);
        }
}

Test(pages, stop_at_the_first_failure)
{
    struct error error;
    struct tally tally = {.failing_item = 123456, .failing_write = COUNT};
    cr_assert_not(write_numbers(&tally, 64, 8, &error));
    cr_assert_eq(error.line, 123456);
    cr_assert_leq(tally.seen, 123456);

    tally = (struct tally){.failing_item = COUNT, .failing_write = 3};
    cr_assert_not(write_numbers(&tally, 64, 8, &error));
    cr_assert_str_eq(error.message, "cannot write");
    cr_assert_eq(tally.writes, 4);
}
