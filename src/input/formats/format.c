#include "input/formats/format.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/integers.h"
#include "base/scan.h"
#include "input/formats/readers.h"

#define HEAD_BYTES (64 * KIB)
#define SURE_SIGNATURE_BYTES 6
// clang-format off
#define BYTES(literal) {literal, sizeof(literal) - 1}
// clang-format on

#define UTF16_REFUSAL "UTF-16 text is not read; convert it with: iconv -f UTF-16 -t UTF-8"

// A ZIP archive whose first member is a .npy file.
static bool is_npz(struct span head)
{
    enum { NAME_SIZE_AT = 26, NAME_AT = 30 };
    if (head.size < NAME_AT || !span_starts_with(head, "PK\3\4"))
        return false;
    struct span name = {head.data + NAME_AT, load_unsigned(head.data + NAME_SIZE_AT, 2, false)};
    return name.size <= head.size - NAME_AT && name_has_extension(name, ".npy ");
}

// A frame, or one of the 16 skippable kinds, as pzstd puts first.
static bool is_zstd(struct span head)
{
    uint64_t magic = head.size >= 4 ? load_unsigned(head.data, 4, false) : 0;
    return magic == 0xfd2fb528 || magic >> 4 == 0x184d2a5;
}

// A user block of 512, 1024, … bytes may come first, as in MATLAB's files.
static bool is_hdf5(struct span head)
{
    for (size_t at = 0; at < head.size; at = larger(2 * at, 512))
        if (span_starts_with((struct span){head.data + at, head.size - at}, "\x89HDF\r\n\x1a\n"))
            return true;
    return false;
}

// The magic number, then a count of records, then the list of dimensions or its absence.
static bool is_classic_netcdf(struct span head)
{
    if (head.size < 16 || !span_starts_with(head, "CDF") || !is_one_of(head.data[3], "\1\2\5"))
        return false;
    const char *tag = head.data + (head.data[3] == 5 ? 12 : 8);
    return !memcmp(tag, "\0\0\0\n", 4) || !memcmp(tag, "\0\0\0\0", 4);
}

static bool is_bzip2(struct span head)
{
    return head.size >= 10 && span_starts_with(head, "BZh") && !memcmp(head.data + 4, "1AY&SY", 6);
}

// The first signature that fits wins. Formats that are not read come last.
static const struct format formats[] = {
    {"csv", ".csv .tsv .txt .xyz ", .reader = &csv_reader},
    {"raw", ".bin .raw ", .reader = &raw_reader},
    {"npy", ".npy ", BYTES("\x93NUMPY"), .reader = &npy_reader},
    {"npz", ".npz ", .probe = is_npz, .module = "npz"},
    {"safetensors", ".safetensors ", .probe = safetensors_probe, .reader = &safetensors_reader},
    {"mtx", ".mtx ", .probe = mtx_probe, .reader = &mtx_reader},
    {"ply", ".ply ", .probe = ply_probe, .reader = &ply_reader},
    {"pcd", ".pcd ", .probe = pcd_probe, .reader = &pcd_reader},
    {"gzip", ".gz ", BYTES("\x1f\x8b\x08"), .unpack = gzip_unpack},
    {"zstd", ".zst .zstd ", .probe = is_zstd, .unpack = zstd_unpack},
    {"hdf5", ".h5 .hdf5 .he5 .nc .nc4 ", .probe = is_hdf5, .module = "hdf5"},

    {"parquet", ".parquet ", BYTES("PAR1"),
     .refusal = "Parquet is not read; convert it with: duckdb -c \"COPY 'in.parquet' TO 'out.csv'\""},
    {"arrow", ".arrow .feather ", BYTES("ARROW1\0\0"),
     .refusal = "Arrow is not read; convert it to CSV with pyarrow.csv.write_csv"},
    {"las", ".las .laz ", BYTES("LASF"),
     .refusal = "LAS is not read; convert it with: pdal translate in.las out.ply"},
    {"netcdf3", .probe = is_classic_netcdf,
     .refusal = "classic NetCDF is not read; convert it with: nccopy -k nc4 in.nc out.nc"},
    {"utf16", .signature = BYTES("\xff\xfe"), .refusal = UTF16_REFUSAL},
    {"utf16", .signature = BYTES("\xfe\xff"), .refusal = UTF16_REFUSAL},
    {"zip", ".zip .xlsx .ods ", BYTES("PK\3\4"),
     .refusal = "a ZIP archive or workbook is not read; unpack it, or save the sheet as CSV"},
    {"xz", ".xz ", BYTES("\3757zXZ\0"), .refusal = "xz is not unpacked; pipe it in with: xz -dc"},
    {"bzip2", ".bz2 ", .probe = is_bzip2, .refusal = "bzip2 is not unpacked; pipe it in with: bzip2 -dc"},
    {"lz4", ".lz4 ", BYTES("\4\"M\x18"), .refusal = "LZ4 is not unpacked; pipe it in with: lz4 -dc"},
};

const struct format *const csv_format = &formats[0];
const struct format *const raw_format = &formats[1];

static bool has_signature(const struct format *format, struct span head)
{
    if (format->probe)
        return format->probe(head);
    size_t size = format->signature.size;
    return size && head.size >= size && !memcmp(head.data, format->signature.data, size);
}

// Raw data may begin as gzip does, but it will not unpack.
static bool starts_to_unpack(const struct format *packing, struct source *source, bool *unpacks,
                             struct error *error)
{
    struct span head;
    TRY(source_peek(source, MIB, &head, error));
    struct source *packed = source_from_memory(head.data, head.size, error);
    struct source *unpacked = packed ? packing->unpack(packed, error) : nullptr;
    char sample[KIB];
    size_t got = 0;
    if (unpacked)
        *unpacks = source_read(unpacked, sample, sizeof sample, &got, error) && got;
    bool tried = unpacked;
    source_close(unpacked);
    source_close(packed);
    return tried;
}

// Text has no NUL and few control characters, whatever its encoding.
static bool looks_binary(struct span head, const struct read_options *options)
{
    size_t size = smaller(head.size, KIB);
    size_t controls = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = head.data[i];
        controls += byte < ' ' && (byte < '\t' || byte > '\r') && byte != '\033' &&
                    head.data[i] != options->delimiter;
    }
    return memchr(head.data, 0, size) || controls > 1 + size / 32;
}

static bool is_sure(const struct format *format)
{
    return format->probe || format->signature.size >= SURE_SIGNATURE_BYTES;
}

bool format_detect(struct source *source, struct span name, const struct read_options *options,
                   const struct format **format, struct error *error)
{
    struct span head;
    TRY(source_peek(source, HEAD_BYTES, &head, error));
    if (!head.size)
        return fail(error, "is empty; check the step that wrote it");
    bool is_binary = !options->has_skip && looks_binary(head, options);
    const struct format *signed_as = nullptr;
    for (size_t i = 0; i < COUNT_OF(formats) && !signed_as; i++)
        if (has_signature(&formats[i], head))
            signed_as = &formats[i];

    bool is_certain = signed_as && (is_sure(signed_as) || signed_as->unpack);
    if (is_certain && signed_as->unpack && options->has_dtype)
        TRY(starts_to_unpack(signed_as, source, &is_certain, error));

    const struct format *named = format_of_name(name);
    if (is_certain)
        *format = signed_as;
    else if (named && named != csv_format && named != raw_format)
        *format = named;
    else if (options->has_dtype && named != csv_format)
        *format = raw_format;
    else if (!is_binary)
        *format = named ? named : csv_format;
    else if (signed_as)
        *format = signed_as;
    else
        *format = raw_format;
    return true;
}

const struct format *format_of_name(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (name_has_extension(name, formats[i].extensions))
            return &formats[i];
    return nullptr;
}

bool format_parse(const char *name, const struct format **format, struct error *error)
{
    char known[256] = "";
    for (*format = formats; !(*format)->refusal; ++*format) {
        if (!strcasecmp(name, (*format)->name))
            return true;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", (*format)->name);
    }
    return fail(error, "unknown format '%s'; use one of %s", name, known);
}
