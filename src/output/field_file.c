// --output: one field of a result, as an array file.
#include <stdatomic.h>

#include "base/parallel.h"
#include "output/array_file.h"
#include "output/fields.h"
#include "output/forms.h"

#define SURVEY_STEP 16384

// What the elements need of their type.
enum need { NEEDS_FLOAT = 1, NEEDS_SIGN = 2, NEEDS_UINT64 = 4, NEEDS_MORE_BITS = 8, NEEDS_NO_NUMBER = 16 };

struct elements {
    const struct listing *listing; // an element for each entry; or else `whole`, or its items
    struct place place;
    struct value whole;
    uint64_t count;
    atomic_uint needs;
    struct array_data array;
};

static bool has_items(struct value value)
{
    return value.kind == VALUE_LIST || value.kind == VALUE_INDEX ||
           (value.kind == VALUE_ABSENT && value.count);
}

static struct value element(const struct elements *elements, uint64_t at)
{
    struct span path = elements->place.rest;
    struct value value = elements->whole;
    if (elements->listing) {
        struct field entry[MAX_ENTRY_FIELDS];
        elements->listing->entry(elements->listing->context, at, entry);
        value = entry[elements->place.entry_field].value;
    } else if (value.kind == VALUE_LIST) {
        value = value.items[at];
    } else if (value.kind == VALUE_INDEX) {
        value = integer_value(value.index[at]);
    }
    if (path.size)
        value = value_inside(value, &path);
    if (value.kind == VALUE_INDEX && value.count == 1)
        return integer_value(value.index[0]);
    return value.kind == VALUE_NO_INDEX ? integer_value(-1) : value;
}

static unsigned need_of(struct value value)
{
    if (value.kind == VALUE_FLOAT || value.kind == VALUE_ABSENT)
        return NEEDS_FLOAT;
    if (value.kind != VALUE_INTEGER)
        return NEEDS_NO_NUMBER;
    if (value.integer < INT64_MIN || value.integer > UINT64_MAX)
        return NEEDS_MORE_BITS;
    return value.integer < 0 ? NEEDS_SIGN : value.integer > INT64_MAX ? NEEDS_UINT64 : 0;
}

// One float settles the type, so the survey ends there.
static bool survey(void *context, uint64_t step, unsigned, struct error *)
{
    struct elements *elements = context;
    unsigned needs = 0;
    uint64_t end = smaller((step + 1) * SURVEY_STEP, elements->count);
    for (uint64_t at = step * SURVEY_STEP; at < end && !(needs & NEEDS_FLOAT); at++)
        needs |= need_of(element(elements, at));
    elements->needs |= needs;
    return !(needs & NEEDS_FLOAT);
}

static bool choose_dtype(struct elements *elements, const char *name, unsigned threads, struct error *error)
{
    uint64_t steps = divide_up(elements->count, SURVEY_STEP);
    if (survey(elements, 0, 0, error))
        parallel_for(threads, steps, survey, elements, error);
    unsigned needs = elements->count ? elements->needs : NEEDS_FLOAT;
    if (needs & NEEDS_NO_NUMBER)
        return fail(error, "'%s' holds no numbers here; name another field with --print", name);
    elements->array.dtype = needs & NEEDS_FLOAT ? DTYPE_F64 : needs & NEEDS_UINT64 ? DTYPE_U64 : DTYPE_I64;
    if (!(needs & NEEDS_FLOAT) && (needs & NEEDS_MORE_BITS || (needs & NEEDS_SIGN && needs & NEEDS_UINT64)))
        return fail(error, "'%s' fits no 64-bit integer type; leave out --output to print it in full", name);
    return true;
}

static void read_elements(const void *context, uint64_t first, size_t count, void *out)
{
    const struct elements *elements = context;
    uint64_t *bits = out;
    for (size_t i = 0; i < count; i++) {
        struct value value = element(elements, first + i);
        if (elements->array.dtype != DTYPE_F64)
            bits[i] = (uint64_t)value.integer;
        else if (value.kind == VALUE_INTEGER)
            bits[i] = double_bits((double)value.integer);
        else
            bits[i] = double_bits(value.kind == VALUE_FLOAT ? value.real : NAN);
    }
}

static void find_elements(const struct result *result, struct place place, struct elements *elements)
{
    if (!place.field && place.entry_field < MAX_ENTRY_FIELDS) {
        elements->listing = &result->listing;
        elements->count = result->listing.count;
        elements->array.shape = result->listing.shape;
    } else {
        elements->whole = place.field ? value_inside(place.field->value, &place.rest)
                                      : (struct value){.kind = VALUE_OMITTED};
        elements->count = has_items(elements->whole) ? elements->whole.count : 1;
        elements->array.shape = (struct shape){has_items(elements->whole), {elements->count}};
    }
    elements->place = place;
}

bool write_chosen_field(struct printer *printer, const struct result *result, struct error *error)
{
    const char *path = printer->options->output;
    const char *name = printer->options->print ? printer->options->print : "sum";
    if (printer->has_written_output)
        return fail(error, "--output takes one result, and there are several; pick one") ||
               fail_in(error, path);
    printer->has_written_output = true;

    struct result_fields fields;
    result_fields(result, &fields);
    struct elements elements = {.array = {.read = read_elements, .context = &elements}};
    find_elements(result, find_place(result, &fields, span_of(name)), &elements);
    return (choose_dtype(&elements, name, printer->threads, error) || fail_in(error, path)) &&
           array_file_write(path, &elements.array, printer->threads, error);
}
