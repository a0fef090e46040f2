// HDF5's types as element types and records.
#include "base/scan.h"
#include "input/formats/hdf5_library.h"

#define MAX_NESTING 32

static bool find_float(hid_t type, enum dtype *dtype)
{
    static const size_t exponent_bits[DTYPE_COUNT] = {
        [DTYPE_F16] = 5, [DTYPE_BF16] = 8, [DTYPE_F32] = 8, [DTYPE_F64] = 11};
    size_t sign_at, exponent_at, exponent, mantissa_at, mantissa;
    TRY(H5Tget_fields(type, &sign_at, &exponent_at, &exponent, &mantissa_at, &mantissa) >= 0);
    size_t bits = 8 * H5Tget_size(type);
    for (*dtype = DTYPE_F16; *dtype < DTYPE_COUNT; ++*dtype)
        if (bits == 8 * dtype_size(*dtype) && exponent == exponent_bits[*dtype])
            return sign_at == bits - 1 && exponent_at == mantissa && !mantissa_at &&
                   mantissa == bits - 1 - exponent && H5Tget_ebias(type) == ((size_t)1 << (exponent - 1)) - 1;
    return false;
}

static bool has_member(hid_t enumeration, const char *name, int8_t value)
{
    int index = H5Tget_member_index(enumeration, name);
    int8_t found;
    return index >= 0 && H5Tget_member_value(enumeration, (unsigned)index, &found) >= 0 && found == value;
}

// As h5py writes it.
static bool is_bool(hid_t type)
{
    return H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 && has_member(type, "FALSE", 0) &&
           has_member(type, "TRUE", 1);
}

bool hdf5_describe_number(hid_t type, struct record_field *field)
{
    H5T_class_t class = H5Tget_class(type);
    TRY(class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM || class == H5T_BITFIELD);
    H5T_order_t order = H5Tget_order(type);
    size_t size = H5Tget_size(type);
    field->big_endian = order == H5T_ORDER_BE && size > 1;
    TRY((order == H5T_ORDER_LE || order == H5T_ORDER_BE) && H5Tget_precision(type) == 8 * size &&
        !H5Tget_offset(type));
    if (class == H5T_FLOAT)
        return find_float(type, &field->dtype);
    if (class == H5T_ENUM && is_bool(type))
        return dtype_of_kind('b', size, &field->dtype);
    return dtype_of_kind(class != H5T_BITFIELD && H5Tget_sign(type) == H5T_SGN_2 ? 'i' : 'u', size,
                         &field->dtype);
}

static bool fail_as_unread(struct error *error)
{
    return fail(
        error,
        "its type is not read (a float of unusual size, or a field of varying length); convert it with h5py");
}

// Appends an array type's axes.
static bool add_axes(hid_t type, struct shape *shape, struct error *error)
{
    hsize_t sizes[H5S_MAX_RANK];
    int rank = H5Tget_array_ndims(type);
    if (rank < 0 || rank > H5S_MAX_RANK || shape->rank + rank > MAX_AXES ||
        H5Tget_array_dims2(type, sizes) < 0)
        return fail_as_unread(error);
    for (int axis = 0; axis < rank; axis++)
        shape->sizes[shape->rank++] = smaller(sizes[axis], INT64_MAX);
    return true;
}

static bool describe_part(hid_t type, int depth, struct record_type *record, struct error *error);

static bool add_member(hid_t compound, unsigned index, int depth, struct record_type *record,
                       struct error *error)
{
    SCOPED hid_t type = H5Tget_member_type(compound, index);
    bool is_array = H5Tget_class(type) == H5T_ARRAY;
    SCOPED hid_t base = is_array ? H5Tget_super(type) : H5I_INVALID_HID;
    struct shape shape = {};
    uint64_t count;
    TRY(!is_array || add_axes(type, &shape, error));
    TRY(shape_count(&shape, &count) || fail_as_unread(error));

    // Members need not be in the order of their offsets.
    size_t offset = H5Tget_member_offset(compound, index);
    record->size = 0;
    struct record_type part = {};
    char *name = H5Tget_member_name(compound, index);
    bool added =
        (name || hdf5_fail(error)) && describe_part(is_array ? base : type, depth + 1, &part, error) &&
        record_pad(record, offset, error) && record_add_part(record, &part, span_of(name), count, error);
    H5free_memory(name);
    record_free(&part);
    return added && (record->size <= H5Tget_size(compound) || fail_as_unread(error));
}

static bool describe_part(hid_t type, int depth, struct record_type *record, struct error *error)
{
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_COMPOUND && depth < MAX_NESTING) {
        for (int i = 0; i < H5Tget_nmembers(type); i++)
            TRY(add_member(type, (unsigned)i, depth, record, error));
        record->size = 0;
        return (record->count || fail_as_unread(error)) && record_pad(record, H5Tget_size(type), error);
    }
    struct record_field field = {.text_size = H5Tget_size(type)};
    field.is_text = class == H5T_OPAQUE || (class == H5T_STRING && !H5Tis_variable_str(type));
    if (!field.is_text && !hdf5_describe_number(type, &field))
        return fail_as_unread(error);
    return record_add(record, field, span_of(""), error);
}

// As h5py and MATLAB write it.
static bool is_complex(const struct record_type *record)
{
    const struct record_field *parts = record->fields;
    return record->count == 2 && dtype_is_float(parts[0].dtype) && parts[0].dtype == parts[1].dtype &&
           parts[0].big_endian == parts[1].big_endian && !parts[0].offset &&
           parts[1].offset == dtype_size(parts[0].dtype) && record->size == 2 * parts[1].offset &&
           ((span_is(parts[0].name, "r") && span_is(parts[1].name, "i")) ||
            (span_is(parts[0].name, "real") && span_is(parts[1].name, "imag")));
}

bool hdf5_describe_type(hid_t type, struct element_type *element, struct error *error)
{
    struct dense_layout *layout = &element->layout;
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_ARRAY) {
        SCOPED hid_t base = H5Tget_super(type);
        return add_axes(type, &layout->shape, error) && hdf5_describe_type(base, element, error);
    }
    element->lacks_numbers = class == H5T_STRING || class == H5T_OPAQUE || class == H5T_REFERENCE;
    if (element->lacks_numbers)
        return fail(error, "holds strings, bytes or references, not numbers; show them with h5dump");
    TRY(describe_part(type, 0, &element->record, error));
    layout->is_complex = is_complex(&element->record);
    if (class != H5T_COMPOUND || layout->is_complex) {
        layout->dtype = element->record.fields->dtype;
        layout->big_endian = element->record.fields->big_endian;
        record_free(&element->record);
    }
    return true;
}
