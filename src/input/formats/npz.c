// NumPy's .npz: a ZIP archive of .npy files. libzip reads the directory; the members are read in place.
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <zip.h>

#include "base/scan.h"
#include "input/formats/module.h"
#include "input/formats/npz_checksum.h"
#include "input/formats/readers.h"
#include "input/read_ahead.h"

#define MAX_DEFLATE_RATIO 1032

struct archive {
    struct span file;
    uint64_t position; // libzip's
    zip_error_t error;
    zip_t *zip;
    zip_stat_t *entries;
    struct checksum *checksum; // of the member that is open
};

// libzip has no call that says where a member lies, so it reads through this, which shows it.
static zip_int64_t serve_libzip(void *state, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    struct archive *archive = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        size = smaller(size, archive->file.size - archive->position);
        memcpy(data, archive->file.data + archive->position, size);
        archive->position += size;
        return (zip_int64_t)size;
    case ZIP_SOURCE_SEEK: {
        zip_int64_t position = zip_source_seek_compute_offset(archive->position, archive->file.size, data,
                                                              size, &archive->error);
        archive->position = position < 0 ? archive->position : (uint64_t)position;
        return position < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)archive->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = archive->file.size;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&archive->error, data, size);
    default:
        return 0;
    }
}

// Replaces OpenSSL's, which newer libzip asks for a seed on opening an archive. Starting OpenSSL takes
// thousands of allocations, and deadlocks if one of the first fails.
int RAND_bytes(unsigned char *bytes, int count)
{
    return getrandom(bytes, (size_t)count, 0) == count;
}

static bool fail_as_damaged(zip_error_t *cause, struct error *error)
{
    if (errno == ENOMEM) // libzip often reports it as something else
        return fail(error, "too little memory for the archive's directory; free some");
    return fail(error, "truncated or damaged (%s); copy or write it again", zip_error_strerror(cause));
}

static bool npz_list(struct input *input, struct error *error)
{
    struct archive *archive = input->state = allocate(1, sizeof *archive, error);
    TRY(archive);
    archive->file = (struct span){source_mapped(input->source), source_remaining(input->source)};
    zip_error_init(&archive->error);
    errno = 0;
    zip_source_t *source = zip_source_function_create(serve_libzip, archive, &archive->error);
    archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &archive->error) : nullptr;
    if (!archive->zip) {
        zip_source_free(source);
        return fail_as_damaged(&archive->error, error);
    }
    uint64_t count = (uint64_t)zip_get_num_entries(archive->zip, 0);
    TRY(archive->entries = allocate(count, sizeof *archive->entries, error));
    for (uint64_t i = 0; i < count; i++) {
        zip_stat_t *entry = &archive->entries[i];
        if (zip_stat_index(archive->zip, i, 0, entry))
            return fail_as_damaged(zip_get_error(archive->zip), error);
        struct span name = span_of(entry->name);
        if (name_has_extension(name, ".npy "))
            name.size -= strlen(".npy");
        else if (name_has_extension(name, "/ "))
            continue;
        TRY(input_add_member(input, name, entry, error));
    }
    return true;
}

static bool locate(struct archive *archive, const zip_stat_t *entry, struct span *bytes, struct error *error)
{
    errno = 0;
    zip_file_t *file = zip_fopen_index(archive->zip, entry->index, ZIP_FL_COMPRESSED);
    if (!file)
        return fail_as_damaged(zip_get_error(archive->zip), error);
    char first;
    bool has_byte = zip_fread(file, &first, 1) == 1;
    uint64_t start = archive->position - 1;
    zip_fclose(file);
    uint64_t most = entry->comp_method == ZIP_CM_STORE ? 1 : MAX_DEFLATE_RATIO;
    if (!has_byte || entry->comp_size > archive->file.size - start || entry->size > entry->comp_size * most)
        return fail(error, "is empty, or larger than the archive can hold; write the archive again");
    *bytes = (struct span){archive->file.data + start, entry->comp_size};
    return true;
}

static bool npz_open(struct input *input, const struct member *member, struct array *array,
                     struct error *error)
{
    struct archive *archive = input->state;
    const zip_stat_t *entry = member->entry;
    if (!name_has_extension(span_of(entry->name), ".npy ")) {
        input->lacks_numbers = true;
        return fail(error, "is not a .npy file; unpack it with unzip");
    }
    bool is_stored = entry->comp_method == ZIP_CM_STORE;
    if (entry->encryption_method != ZIP_EM_NONE || (!is_stored && entry->comp_method != ZIP_CM_DEFLATE))
        return fail(error, "is encrypted, or compressed otherwise than by deflate; unpack it with unzip");
    struct span bytes;
    TRY(locate(archive, entry, &bytes, error));
    array->source = is_stored ? source_from_memory(bytes.data, bytes.size, error)
                              : read_ahead_of(deflate_unpack(bytes, entry->size, entry->crc, error),
                                              input->options->threads, error);
    TRY(array->source && npy_open(input, member, array, error));
    free(archive->checksum);
    archive->checksum = is_stored ? checksum_attach(array, bytes, entry->crc, error) : nullptr;
    return !is_stored || archive->checksum;
}

static void npz_close(void *state)
{
    struct archive *archive = state;
    if (archive->zip)
        zip_discard(archive->zip);
    zip_error_fini(&archive->error);
    free(archive->entries);
    free(archive->checksum);
    free(archive);
}

const struct reader module_reader = {npz_list, npz_close, npz_open};
