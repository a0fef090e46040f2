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
    char *varying = NULL;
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
    TRY(found >= 0 && (size_t)found <= most && hdf5_describe_number(type, &(struct record_field){0}));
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

static bool read_fills(hid_t dataset, struct dense_layout *layout, struct error *error)
{
    bool has_fill = false;
    TRY(read_number(dataset, "_FillValue", layout->fills, &has_fill, error));
    layout->fill_count = has_fill && !isnan(layout->fills->value);
    // The older name, which may be a list. Text there says nothing about the numbers.
    SCOPED hid_t attribute = layout->fill_count ? H5I_INVALID_HID : open_attribute(dataset, "missing_value");
    SCOPED hid_t type = attribute > 0 ? H5Aget_type(attribute) : H5I_INVALID_HID;
    if (type < 0 || H5Tget_class(type) == H5T_STRING)
        return true;
    if (!read_numbers(attribute, layout->fills, MAX_FILLS, &layout->fill_count))
        return fail(error,
                    "its missing_value is not a list of up to %d numbers; correct the attribute with ncatted",
                    MAX_FILLS);
    if (layout->fill_count == 1 && isnan(layout->fills->value))
        layout->fill_count = 0;
    return true;
}

// Classic NetCDF had no unsigned types, and files made from it still say so this way.
static void apply_unsigned(hid_t dataset, struct dense_layout *layout)
{
    size_t size = dtype_size(layout->dtype);
    enum dtype as_signed;
    if (!dtype_of_kind('i', size, &as_signed) || layout->dtype != as_signed ||
        !text_starts_with(dataset, "_Unsigned", "true"))
        return;
    dtype_of_kind('u', size, &layout->dtype);
    for (struct number *fill = layout->fills; fill < layout->fills + layout->fill_count; fill++)
        if (fill->value < 0 && fill->value >= -0x1p63)
            *fill = number_from_uint64((uint64_t)number_to_integer(*fill) & UINT64_MAX >> (64 - 8 * size));
}

bool netcdf_apply_conventions(hid_t dataset, struct dense_layout *layout, struct error *error)
{
    struct number scale = {1, 0};
    struct number shift = {0, 0};
    if (layout->is_complex || layout->dtype == DTYPE_BOOL)
        return true;
    TRY(read_fills(dataset, layout, error));
    TRY(read_number(dataset, "scale_factor", &scale, &layout->is_scaled, error));
    TRY(read_number(dataset, "add_offset", &shift, &layout->is_scaled, error));
    layout->scale = scale.value;
    layout->shift = shift.value;
    apply_unsigned(dataset, layout);
    return true;
}
