#include "input/formats/reader.h"

#include <strings.h>

bool input_add_member(struct input *input, struct span name, const void *entry, struct error *error)
{
    TRY(buffer_reserve(&input->members, input->count + 1, sizeof(struct member), error));
    struct member *member = (struct member *)input->members.data + input->count;
    *member = (struct member){copy_text(name.data, name.size, error), entry};
    TRY(member->name);
    input->count++;
    return true;
}

bool input_replace_source(struct input *input, struct array *array, struct source *source)
{
    TRY(source);
    input->source = array->source;
    array->source = source;
    return true;
}

bool name_has_extension(struct span name, const char *extensions)
{
    for (const char *next = extensions; next && *next;) {
        size_t size = strcspn(next, " ");
        if (name.size >= size && !strncasecmp(name.data + name.size - size, next, size))
            return true;
        next += size + 1;
    }
    return false;
}
