// Text tables, which input/text reads.
#include "input/formats/readers.h"
#include "input/text/table.h"

static bool csv_open(struct input *, const struct member *, struct array *array, struct error *error)
{
    return table_open(array, error);
}

const struct reader csv_reader = {.open = csv_open};
