// NetCDF-4's conventions, which are attributes of HDF5 datasets.
#include <stdio.h>
#include <strings.h>

#include "base/scan.h"
#include "input/formats/hdf5_library.h"

// The attribute, if it is there and holds one value.
static hid_t open_single_value(hid_t dataset, const char *name)
{
    hid_t attribute = H5Aexists(dataset, name) > 0 ? H5Aopen(dataset, name, H5P_DEFAULT) : H5I_INVALID_HID;
    SCOPED hid_t space = attribute > 0 ? H5Aget_space(attribute) : H5I_INVALID_HID;
    if (space > 0 && H5Sget_simple_extent_npoints(space) == 1)
        return attribute;
    hdf5_release(&attribute);
    return H5I_INVALID_HID;
}

static bool text_starts_with(hid_t dataset, const char *name, const char *prefix)
{
    SCOPED hid_t attribute = open_single_value(dataset, name);
    SCOPED hid_t type = attribute > 0 ? H5Aget_type(attribute) : H5I_INVALID_HID;
    TRY(type > 0 && H5Tget_class(type) == H5T_STRING);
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

// Leaves `number` and `found` alone if there is no such attribute.
static bool read_number(hid_t dataset, const char *name, struct number *number, bool *found,
                        struct error *error)
{
    htri_t exists = H5Aexists(dataset, name);
    if (exists <= 0)
        return !exists || hdf5_fail(error);
    SCOPED hid_t attribute = open_single_value(dataset, name);
    SCOPED hid_t type = H5Aget_type(attribute);
    bool is_integer = H5Tget_class(type) == H5T_INTEGER;
    bool is_signed = is_integer && H5Tget_sign(type) == H5T_SGN_2;
    union {
        int64_t whole;
        uint64_t natural;
        double real;
    } value;
    // The library would convert a damaged type from bytes that lie outside the value.
    if (!hdf5_describe_number(type, &(struct record_field){0}) || H5Aread(attribute,
                                                                          is_signed    ? H5T_NATIVE_INT64
                                                                          : is_integer ? H5T_NATIVE_UINT64
                                                                                       : H5T_NATIVE_DOUBLE,
                                                                          &value) < 0)
        return fail(error, "its %s is not one number; correct the attribute with ncatted", name);
    *number = is_signed    ? number_from_int64(value.whole)
              : is_integer ? number_from_uint64(value.natural)
                           : number_from_double(value.real);
    *found = true;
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
    if (layout->fill.value < 0 && layout->fill.value >= -0x1p63)
        layout->fill =
            number_from_uint64((uint64_t)number_to_integer(layout->fill) & UINT64_MAX >> (64 - 8 * size));
}

bool netcdf_apply_conventions(hid_t dataset, struct dense_layout *layout, struct error *error)
{
    struct number scale = {1, 0};
    struct number shift = {0, 0};
    struct error ignored;
    if (layout->is_complex || layout->dtype == DTYPE_BOOL)
        return true;
    TRY(read_number(dataset, "_FillValue", &layout->fill, &layout->has_fill, error));
    // The older name, which is often text or a list.
    if (!layout->has_fill || isnan(layout->fill.value))
        read_number(dataset, "missing_value", &layout->fill, &layout->has_fill, &ignored);
    layout->has_fill &= !isnan(layout->fill.value);
    TRY(read_number(dataset, "scale_factor", &scale, &layout->is_scaled, error));
    TRY(read_number(dataset, "add_offset", &shift, &layout->is_scaled, error));
    layout->scale = scale.value;
    layout->shift = shift.value;
    apply_unsigned(dataset, layout);
    return true;
}
