// NetCDF-4's conventions, which are attributes of HDF5 datasets.
#include <stdio.h>
#include <strings.h>

#include "base/scan.h"
#include "input/formats/hdf5_library.h"

static hid_t open_attribute(hid_t dataset, const char *name)
{
    return H5Aexists(dataset, name) > 0 ? H5Aopen(dataset, name, H5P_DEFAULT) : H5I_INVALID_HID;
}

static hssize_t count_values(hid_t attribute)
{
    SCOPED hid_t space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space);
}

static bool text_starts_with(hid_t dataset, const char *name, const char *prefix)
{
    SCOPED hid_t attribute = open_attribute(dataset, name);
    TRY(attribute > 0 && count_values(attribute) == 1);
    SCOPED hid_t type = H5Aget_type(attribute);
    TRY(H5Tget_class(type) == H5T_STRING);
    char text[128] = "";
    char *varying = nullptr;
    if (H5Tis_variable_str(type) > 0 && H5Aread(attribute, type, &varying) >= 0 && varying) {
        snprintf(text, sizeof text, "%s", varying);
        H5free_memory(varying);
    } else if (!H5Tis_variable_str(type) && H5Tget_size(type) < sizeof text) {
        H5Aread(attribute, type, text);
    }
    return !strncasecmp(text, prefix, strlen(prefix));
}

bool netcdf_is_bare_dimension(hid_t dataset)
{
    return text_starts_with(dataset, "NAME", "This is a netCDF dimension but not a netCDF variable");
}

// `most` is no more than MAX_FILLS.
static bool read_numbers(hid_t attribute, struct number *numbers, size_t most, size_t *count)
{
    SCOPED hid_t type = H5Aget_type(attribute);
    hssize_t found = count_values(attribute);
    // The library would convert a damaged type from bytes that lie outside the value.
    TRY(found >= 0 && (size_t)found <= most && hdf5_describe_number(type, &(struct record_field){}));
    bool is_integer = H5Tget_class(type) == H5T_INTEGER;
    bool is_signed = is_integer && H5Tget_sign(type) == H5T_SGN_2;
    union {
        int64_t whole;
        uint64_t natural;
        double real;
    } values[MAX_FILLS];
    hid_t widest = is_signed ? H5T_NATIVE_INT64 : is_integer ? H5T_NATIVE_UINT64 : H5T_NATIVE_DOUBLE;
    TRY(H5Aread(attribute, widest, values) >= 0);
    for (*count = 0; *count < (size_t)found; ++*count)
        numbers[*count] = is_signed    ? number_from_int64(values[*count].whole)
                          : is_integer ? number_from_uint64(values[*count].natural)
                                       : number_from_double(values[*count].real);
    return true;
}

// Leaves `number` and `found` alone if there is no such attribute.
static bool read_number(hid_t dataset, const char *name, struct number *number, bool *found,
                        struct error *error)
{
    SCOPED hid_t attribute = open_attribute(dataset, name);
    size_t count;
    if (attribute < 0)
        return true;
    *found = read_numbers(attribute, number, 1, &count) && count;
    return *found || fail(error, "its %s is not one number; correct the attribute with ncatted", name);
}

static void add_fill(struct dense_layout *layout, struct number fill)
{
    if (!isnan(fill.value) && !(layout->fill_count && number_equal(layout->fills[0], fill)))
        layout->fills[layout->fill_count++] = fill;
}

// What NetCDF writes for a missing element if there is no _FillValue; for bytes it counts as data.
static struct number default_fill(enum dtype dtype)
{
    switch (dtype) {
    case DTYPE_I16:
        return number_from_int64(INT16_MIN + 1);
    case DTYPE_U16:
        return number_from_int64(UINT16_MAX);
    case DTYPE_I32:
        return number_from_int64(INT32_MIN + 1);
    case DTYPE_U32:
        return number_from_int64(UINT32_MAX);
    case DTYPE_I64:
        return number_from_int64(INT64_MIN + 2);
    case DTYPE_U64:
        return number_from_uint64(UINT64_MAX - 1);
    case DTYPE_F32:
    case DTYPE_F64:
        return number_from_double(15 * 0x1p119);
    default:
        return number_from_double(NAN);
    }
}

static bool is_in_netcdf_file(hid_t dataset)
{
    return H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) > 0;
}

// The older name of _FillValue, which may be a list. Text there says nothing about the numbers.
static bool add_missing_values(hid_t dataset, struct dense_layout *layout, struct error *error)
{
    SCOPED hid_t attribute = open_attribute(dataset, "missing_value");
    SCOPED hid_t type = attribute > 0 ? H5Aget_type(attribute) : H5I_INVALID_HID;
    if (type < 0 || H5Tget_class(type) == H5T_STRING)
        return true;
    struct number values[MAX_FILLS - 1];
    size_t count;
    if (!read_numbers(attribute, values, COUNT_OF(values), &count))
        return fail(
            error, "its missing_value is not a list of up to %zu numbers; correct the attribute with ncatted",
            COUNT_OF(values));
    for (size_t i = 0; i < count; i++)
        add_fill(layout, values[i]);
    return true;
}

// Classic NetCDF had no unsigned types, and files made from it still say so this way.
static bool apply_unsigned(hid_t dataset, struct dense_layout *layout)
{
    size_t size = dtype_size(layout->dtype);
    enum dtype as_signed;
    TRY(dtype_of_kind('i', size, &as_signed) && layout->dtype == as_signed &&
        text_starts_with(dataset, "_Unsigned", "true"));
    dtype_of_kind('u', size, &layout->dtype);
    for (struct number *fill = layout->fills; fill < layout->fills + layout->fill_count; fill++)
        if (fill->value < 0 && fill->value >= -0x1p63)
            *fill = number_from_uint64((uint64_t)number_to_integer(*fill) & UINT64_MAX >> (64 - 8 * size));
    return true;
}

bool netcdf_apply_conventions(hid_t dataset, struct dense_layout *layout, struct error *error)
{
    struct number scale = {1, 0};
    struct number shift = {0, 0};
    if (layout->is_complex || layout->dtype == DTYPE_BOOL)
        return true;
    struct number fill = {NAN, 0};
    bool has_fill = false;
    TRY(read_number(dataset, "_FillValue", &fill, &has_fill, error));
    add_fill(layout, fill);
    TRY(add_missing_values(dataset, layout, error));
    TRY(read_number(dataset, "scale_factor", &scale, &layout->is_scaled, error));
    TRY(read_number(dataset, "add_offset", &shift, &layout->is_scaled, error));
    layout->scale = scale.value;
    layout->shift = shift.value;
    if (!apply_unsigned(dataset, layout) && !has_fill && is_in_netcdf_file(dataset))
        add_fill(layout, default_fill(layout->dtype));
    return true;
}
