// safetensors: the size of a JSON header, the header, then the tensors with no gap between them.
#include <cjson/cJSON.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/scan.h"
#include "input/dense.h"
#include "input/formats/readers.h"

#define SIZE_BYTES 8
#define MAX_HEADER_BYTES (100 * MIB)

static const char *const type_names[DTYPE_COUNT] = {"BOOL", "I8",  "U8",  "I16",  "U16", "I32", "U32",
                                                    "I64",  "U64", "F16", "BF16", "F32", "F64"};

struct tensor {
    const char *type;
    struct shape shape;
    uint64_t start, end;
};

bool safetensors_probe(struct span head)
{
    if (head.size < SIZE_BYTES + 2)
        return false;
    uint64_t size = load_unsigned(scan_bytes(&head, SIZE_BYTES).data, SIZE_BYTES, false);
    return size > 2 && size <= MAX_HEADER_BYTES && *head.data == '{' && scan_token(&head, "{") &&
           scan_token(&head, "\"");
}

static bool read_sizes(const cJSON *tensor, const char *key, struct shape *sizes)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(tensor, key);
    TRY(cJSON_IsArray(list));
    sizes->rank = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        double size = item->valuedouble;
        TRY(sizes->rank < MAX_AXES && cJSON_IsNumber(item) && size >= 0 && size < 0x1p53 &&
            size == floor(size));
        sizes->sizes[sizes->rank++] = (uint64_t)size;
    }
    return true;
}

static bool read_tensor(const cJSON *entry, struct tensor *tensor, struct error *error)
{
    struct shape offsets;
    tensor->type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    if (!tensor->type || !read_sizes(entry, "shape", &tensor->shape) ||
        !read_sizes(entry, "data_offsets", &offsets) || offsets.rank != 2 ||
        offsets.sizes[0] > offsets.sizes[1])
        return fail(error, "the header's entry for '%s' is malformed; write the file again", entry->string);
    tensor->start = offsets.sizes[0];
    tensor->end = offsets.sizes[1];
    return true;
}

// Leaves the source at the tensors.
static bool parse_header(struct input *input, struct error *error)
{
    struct span file = {source_mapped(input->source), source_remaining(input->source)};
    uint64_t size = file.size < SIZE_BYTES ? UINT64_MAX : load_unsigned(file.data, SIZE_BYTES, false);
    if (size > MAX_HEADER_BYTES || size > file.size - SIZE_BYTES)
        return fail(error, "truncated, or not safetensors: its header does not fit; copy or write it again");
    char *text = copy_text(file.data + SIZE_BYTES, size, error);
    TRY(text);
    errno = 0;
    input->state = cJSON_ParseWithOpts(text, nullptr, true);
    bool lacked_memory = !input->state && errno == ENOMEM;
    free(text);
    if (lacked_memory)
        return fail(error, "too little memory for its header; free some");
    if (!cJSON_IsObject(input->state))
        return fail(error, "the safetensors header is not a JSON object; write the file again");
    return source_skip(input->source, SIZE_BYTES + size, &size, error);
}

static bool safetensors_list(struct input *input, struct error *error)
{
    TRY(parse_header(input, error));
    uint64_t end = 0;
    uint128 total = 0;
    for (const cJSON *entry = ((const cJSON *)input->state)->child; entry; entry = entry->next) {
        if (!strcmp(entry->string, "__metadata__"))
            continue;
        struct tensor tensor;
        TRY(read_tensor(entry, &tensor, error) &&
            input_add_member(input, span_of(entry->string), entry, error));
        end = larger(end, tensor.end);
        total += tensor.end - tensor.start;
    }
    uint64_t size = source_remaining(input->source);
    if (end != size)
        return fail(error,
                    "%s: the tensors take %" PRIu64 " bytes, but there are %" PRIu64
                    "; copy or write it again",
                    end > size ? "truncated" : "bytes are left over", end, size);
    return total == size || fail(error, "its tensors overlap or leave gaps; write the file again");
}

static bool safetensors_open(struct input *input, const struct member *member, struct array *array,
                             struct error *error)
{
    struct tensor tensor;
    TRY(read_tensor(member->entry, &tensor, error));
    struct dense_layout layout = {.shape = tensor.shape, .is_complex = !strcmp(tensor.type, "C64")};
    while (strcmp(type_names[layout.dtype], layout.is_complex ? "F32" : tensor.type) != 0)
        if (++layout.dtype == DTYPE_COUNT)
            return fail(error, "type %s is not read; convert the tensor to bfloat16", tensor.type);
    array->source =
        source_from_memory(source_mapped(input->source) + tensor.start, tensor.end - tensor.start, error);
    return array->source && dense_open(array, &layout, error);
}

static void safetensors_close(void *state)
{
    cJSON_Delete(state);
}

const struct reader safetensors_reader = {safetensors_list, safetensors_close, safetensors_open};
