// HDF5 and NetCDF-4. The library sees only the file's bytes in memory, and a contiguous dataset is read in
// place.
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/scan.h"
#include "input/formats/hdf5_filters.h"
#include "input/formats/hdf5_library.h"
#include "input/formats/module.h"

struct container {
    struct span bytes;
    hid_t file;
    hid_t access; // follows no link into another file
    bool met_external_link;
    const char *name;
};

static herr_t refuse_external_link(const char *, const char *, const char *, const char *, unsigned *, hid_t,
                                   void *container)
{
    ((struct container *)container)->met_external_link = true;
    return -1;
}

static bool open_container(struct container *container, struct error *error)
{
    TRY((container->file = hdf5_open_in_memory(container->bytes, error)) >= 0);
    if ((container->access = H5Pcreate(H5P_DATASET_ACCESS)) < 0 ||
        H5Pset_elink_cb(container->access, refuse_external_link, container) < 0)
        return hdf5_fail(error);
    return true;
}

static bool hdf5_list(struct input *input, struct error *error)
{
    struct container *container = input->state = allocate(1, sizeof *container, error);
    TRY(container);
    container->bytes = (struct span){source_mapped(input->source), source_remaining(input->source)};
    container->name = input->file;
    hdf5_lock(input->file);
    bool listed = hdf5_is_running(error) && open_container(container, error) &&
                  hdf5_list_datasets(container->file, container->access, input, error);
    hdf5_unlock();
    return listed;
}

static bool check_filters(hid_t creation, struct error *error)
{
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, nullptr, nullptr, nullptr, sizeof name, name, nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            return fail(error, "needs HDF5 filter %d (%s); set HDF5_PLUGIN_PATH to a folder that has it",
                        filter, name);
    }
    return true;
}

static bool read_shape(struct dataset *dataset, struct error *error)
{
    SCOPED hid_t space = H5Dget_space(dataset->handle);
    hsize_t sizes[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_ndims(space);
    if (rank < 0 || rank > H5S_MAX_RANK || H5Sget_simple_extent_dims(space, sizes, nullptr) < 0)
        return hdf5_fail(error);
    dataset->shape = (struct shape){.rank = H5Sget_simple_extent_type(space) == H5S_NULL ? 1 : rank};
    for (int axis = 0; axis < rank; axis++)
        dataset->shape.sizes[axis] = smaller(sizes[axis], INT64_MAX);
    return true;
}

// For what the library accepts, and would then read out of bounds or without end.
static bool fail_as_damaged(const char *part, struct error *error)
{
    return fail(error, "its %s is damaged; copy or write the file again", part);
}

static bool open_dataset(struct input *input, const char *name, struct dataset *dataset, struct error *error)
{
    struct container *container = input->state;
    container->met_external_link = false;
    dataset->handle = H5Dopen2(container->file, name, container->access);
    if (dataset->handle < 0 && !container->met_external_link) {
        hdf5_describe_last_failure(error);
        input->lacks_numbers = H5Oexists_by_name(container->file, name, container->access) == 0;
        return input->lacks_numbers && fail(error, "is a link to nothing; remove it");
    }
    if (dataset->handle >= 0 && (dataset->creation = H5Dget_create_plist(dataset->handle)) < 0)
        return hdf5_fail(error);
    if (dataset->handle < 0 || H5Pget_layout(dataset->creation) == H5D_VIRTUAL ||
        H5Pget_external_count(dataset->creation))
        return fail(error,
                    "its data lies in another file or dataset, which is never followed; name that instead");
    if ((dataset->type = H5Dget_type(dataset->handle)) < 0)
        return hdf5_fail(error);
    // Such as 12 bits in 16.
    dataset->is_converted = H5Tget_class(dataset->type) == H5T_INTEGER &&
                            H5Tget_precision(dataset->type) != 8 * H5Tget_size(dataset->type);
    if (dataset->is_converted) {
        size_t size = H5Tget_size(dataset->type);
        if (size > sizeof(int128) ||
            (size_t)H5Tget_offset(dataset->type) + H5Tget_precision(dataset->type) > 8 * size)
            return fail_as_damaged("type", error);
        SCOPED hid_t stored = dataset->type;
        dataset->type = H5Tget_native_type(stored, H5T_DIR_ASCEND);
    }
    return read_shape(dataset, error);
}

// Where the elements are: in the file's bytes, or behind a producer.
struct storage {
    struct span bytes;
    const struct producer *producer;
    void *state;
};

static bool find_producer(const struct input *input, const struct dataset *dataset, struct storage *storage,
                          struct error *error)
{
    if (H5Pget_layout(dataset->creation) == H5D_CHUNKED &&
        H5Pget_chunk(dataset->creation, 0, nullptr) != dataset->shape.rank)
        return fail_as_damaged("shape", error);
    storage->producer = &mosaic_producer;
    if ((storage->state = mosaic_new(dataset, source_remaining(input->source))))
        return true;
    storage->producer = &slab_producer;
    return (pipeline_describe(dataset, &(struct pipeline){}) || check_filters(dataset->creation, error)) &&
           (storage->state = slabs_new(dataset, input->options->threads, error));
}

static bool find_storage(const struct input *input, const struct dataset *dataset, struct storage *storage,
                         struct error *error)
{
    const struct container *container = input->state;
    size_t *size = &storage->bytes.size;
    uint64_t count;
    if (!shape_count(&dataset->shape, &count) || ckd_mul(size, count, H5Tget_size(dataset->type)) ||
        *size > INT64_MAX)
        return fail(error, "the shape %s is larger than any file; write it again",
                    shape_spell(&dataset->shape).text);
    if (!*size)
        return true;
    // A dataset that was never written has no storage, but may seem to have an offset.
    bool is_mappable = H5Pget_layout(dataset->creation) == H5D_CONTIGUOUS && !dataset->is_converted &&
                       H5Dget_storage_size(dataset->handle);
    if (!is_mappable)
        return find_producer(input, dataset, storage, error);
    haddr_t offset = H5Dget_offset(dataset->handle);
    if (offset > container->bytes.size || *size > container->bytes.size - offset)
        return fail(error, "truncated: its elements lie past the end of the file; copy or write it again");
    storage->bytes.data = container->bytes.data + offset;
    return true;
}

static bool describe_elements(const struct dataset *dataset, struct element_type *element,
                              struct error *error)
{
    element->layout.shape = dataset->shape;
    // It was listed only because the same question failed then.
    TRY(!netcdf_is_bare_dimension(dataset->handle) || hdf5_fail(error));
    bool described =
        hdf5_describe_type(dataset->type, element, error) &&
        (element->record.count || netcdf_apply_conventions(dataset->handle, &element->layout, error));
    return hdf5_no_call_failed(error) && described;
}

static bool describe_dataset(struct input *input, const char *name, struct element_type *element,
                             struct storage *storage, struct error *error)
{
    struct dataset dataset = {.file = input->file};
    bool described = open_dataset(input, name, &dataset, error) &&
                     describe_elements(&dataset, element, error) &&
                     find_storage(input, &dataset, storage, error);
    input->lacks_numbers |= element->lacks_numbers;
    hdf5_release(&dataset.type);
    hdf5_release(&dataset.creation);
    hdf5_release(&dataset.handle);
    return described;
}

static bool hdf5_open(struct input *input, const struct member *member, struct array *array,
                      struct error *error)
{
    struct element_type element = {};
    struct storage storage = {};
    hdf5_lock(input->file);
    bool opened = describe_dataset(input, member->name, &element, &storage, error);
    hdf5_unlock();
    if (opened) {
        if (storage.producer == &mosaic_producer)
            element.layout.blocks = mosaic_blocks(storage.state);
        array->source = storage.producer
                            ? source_from_producer(storage.producer, storage.state, storage.bytes.size, error)
                            : source_from_memory(storage.bytes.data, storage.bytes.size, error);
        snprintf(array->details, sizeof array->details, "%s%s%s",
                 storage.producer ? "read in pieces" : "contiguous",
                 element.layout.fill_count ? ", with a fill value" : "",
                 element.layout.is_scaled ? ", scaled" : "");
        opened = array->source &&
                 (element.record.count ? record_open(&element.record, element.layout, array, error)
                                       : dense_open(array, &element.layout, error));
    }
    record_free(&element.record);
    return opened;
}

static void hdf5_close(void *state)
{
    struct container *container = state;
    hdf5_lock(container->name);
    hdf5_release(&container->access);
    hdf5_release(&container->file);
    hdf5_unlock();
    free(container);
}

const struct reader module_reader = {hdf5_list, hdf5_close, hdf5_open};
