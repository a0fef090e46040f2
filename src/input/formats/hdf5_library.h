// What the parts of the HDF5 reader share.
#pragma once

#include <hdf5.h>

#include "input/formats/reader.h"
#include "input/formats/record.h"

// The library is often built without a lock of its own, so every call to it is made under this one.
void hdf5_lock(const char *file);
void hdf5_unlock(void);

// Under the lock. If not, the library must not be called: it would start again, and may then never return.
bool hdf5_is_running(struct error *error);

void hdf5_describe_last_failure(struct error *error);
#define hdf5_fail(error) (hdf5_describe_last_failure(error), false)

// Since the lock was taken. A query that fails would otherwise pass for the answer "no".
bool hdf5_no_call_failed(struct error *error);

// Closes a handle of any kind, or none.
void hdf5_release(const hid_t *handle);
#define SCOPED [[gnu::cleanup(hdf5_release)]]

// Negative on failure.
hid_t hdf5_open_in_memory(struct span bytes, struct error *error);

// False if the chunk was never written, or cannot be found; H5Dread() tells which. A damaged index may give
// no bytes.
bool hdf5_locate_chunk(hid_t dataset, const hsize_t *corner, struct span *bytes, uint32_t *skipped_filters);

// Adds the path of each dataset to the input's members. `access` is for opening them.
bool hdf5_list_datasets(hid_t file, hid_t access, struct input *input, struct error *error);

// What an element of a dataset is.
struct element_type {
    struct dense_layout layout; // an array type adds axes to its shape
    struct record_type record;  // for a compound type
    bool lacks_numbers;         // set on failure
};
bool hdf5_describe_type(hid_t type, struct element_type *element, struct error *error);

// False unless the type is a plain integer or an IEEE float.
bool hdf5_describe_number(hid_t type, struct record_field *field);

// Applies _FillValue, scale_factor and their kin. Neither is sure unless hdf5_no_call_failed().
bool netcdf_apply_conventions(hid_t dataset, struct dense_layout *layout, struct error *error);
bool netcdf_is_bare_dimension(hid_t dataset);

struct dataset {
    const char *file;
    hid_t handle, creation;
    hid_t type;        // in which to read it
    bool is_converted; // that is not the type in which it is stored
    struct shape shape;
};

// The elements in row-major order. nullptr unless the dataset is made of unfiltered chunks, all written.
struct mosaic *mosaic_new(const struct dataset *dataset, size_t file_size);
struct dense_blocks mosaic_blocks(const struct mosaic *mosaic);
extern const struct producer mosaic_producer;

// The same for any dataset. The producer holds its own handles,
// and takes the lock itself.
struct slabs *slabs_new(const struct dataset *dataset, unsigned threads, struct error *error);
extern const struct producer slab_producer;
