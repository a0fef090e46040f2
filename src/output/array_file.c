#include "output/array_file.h"

#include <inttypes.h>
#include <strings.h>

#include "base/log.h"
#include "output/pages.h"
#include "output/staged_file.h"

#define RUN (PAGE_ROOM / sizeof(uint64_t))

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary files are written as they are in memory");

struct array_format {
    const char *extension;
    void (*write_header)(const struct array_data *array, FILE *out); // optional
    char delimiter;                                                  // 0 for binary
    bool by_columns;
};

struct array_writer {
    const struct array_data *array;
    const struct array_format *format;
    const char *path;
    uint64_t count;
    unsigned threads;
};

// Version 1.0, whose header has room for MAX_AXES sizes.
static void write_npy_header(const struct array_data *array, FILE *out)
{
    static const char magic[] = "\x93NUMPY\x01";
    char text[64 + 24 * MAX_AXES];
    const char *type = array->dtype == DTYPE_F64 ? "f8" : array->dtype == DTYPE_I64 ? "i8" : "u8";
    int size = sprintf(text, "{'descr': '<%s', 'fortran_order': False, 'shape': (", type);
    for (int axis = 0; axis < array->shape.rank; axis++)
        size += sprintf(text + size, "%s%" PRIu64, axis ? ", " : "", array->shape.sizes[axis]);
    sprintf(text + size, "%s), }", array->shape.rank == 1 ? "," : "");

    size_t prefix = sizeof magic + sizeof(uint16_t);
    uint16_t padded = (uint16_t)(round_up(prefix + strlen(text) + 1, 64) - prefix);
    fwrite(magic, 1, sizeof magic, out);
    fwrite(&padded, sizeof padded, 1, out);
    fprintf(out, "%-*s\n", padded - 1, text);
}

static void write_mtx_header(const struct array_data *array, FILE *out)
{
    fprintf(out, "%%%%MatrixMarket matrix array %s general\n%" PRIu64 " %" PRIu64 "\n",
            array->dtype == DTYPE_F64   ? "real"
            : array->dtype == DTYPE_U64 ? "unsigned-integer"
                                        : "integer",
            shape_rows(&array->shape), shape_columns(&array->shape));
}

static const struct array_format formats[] = {
    {".npy", write_npy_header, 0, false},
    {".csv", nullptr, ',', false},
    {".tsv", nullptr, '\t', false},
    {".txt", nullptr, ' ', false},
    {".mtx", write_mtx_header, '\n', true},
    {".bin", nullptr, 0, false},
    {".raw", nullptr, 0, false},
};

static const struct array_format *find_format(const char *path, struct error *error)
{
    const char *extension = strcmp(path, "-") ? strrchr(path, '.') : ".tsv";
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
        if (!strcasecmp(extension, formats[i].extension))
            return &formats[i];
    error_set(error, 0,
              "the name gives no format to write; end it in .npy, .csv, .tsv, .txt, .mtx, .bin or .raw");
    error_blame(error, path);
    return nullptr;
}

bool array_file_check_name(const char *path, struct error *error)
{
    return find_format(path, error);
}

// `first` counts in the file's order.
static void read_run(const struct array_writer *writer, uint64_t first, size_t count, uint64_t *out)
{
    const struct array_data *array = writer->array;
    uint64_t rows = shape_rows(&array->shape), columns = shape_columns(&array->shape);
    if (!writer->format->by_columns || columns == 1) {
        array->read(array->context, first, count, out);
        return;
    }
    for (uint64_t at = first; at < first + count; at++)
        array->read(array->context, at % rows * columns + at / rows, 1, out++);
}

static void spell_run(const struct array_writer *writer, uint64_t first, size_t count, const uint64_t *bits,
                      struct page *page)
{
    enum dtype dtype = writer->array->dtype;
    uint64_t columns = shape_columns(&writer->array->shape);
    uint64_t column = first % columns;
    for (size_t i = 0; i < count; i++) {
        if (dtype == DTYPE_F64)
            page_add_float(page, double_from_bits(bits[i]));
        else
            page_add_integer(page, dtype == DTYPE_I64 ? (int128)(int64_t)bits[i] : (int128)bits[i]);
        column = column + 1 < columns ? column + 1 : 0;
        page_add_char(page, column ? writer->format->delimiter : '\n');
    }
}

static bool format_elements(const void *context, uint64_t first, size_t count, struct page *page,
                            struct error *)
{
    const struct array_writer *writer = context;
    uint64_t bits[RUN] = {};
    if (strcmp(writer->path, "-") != 0)
        log_progress(writer->path, first, writer->count);
    for (uint64_t at = first; at < first + count; at += RUN) {
        size_t run = smaller(RUN, first + count - at);
        read_run(writer, at, run, bits);
        // Processors differ in the NaN that they make.
        for (size_t i = 0; writer->array->dtype == DTYPE_F64 && i < run; i++)
            bits[i] = isnan(double_from_bits(bits[i])) ? double_bits(NAN) : bits[i];
        if (writer->format->delimiter)
            spell_run(writer, at, run, bits, page);
        else
            page_add(page, (struct span){(const char *)bits, run * sizeof *bits});
    }
    return true;
}

static bool write_bytes(void *out, struct span bytes, struct error *error)
{
    return fwrite(bytes.data, 1, bytes.size, out) == bytes.size || fail_to_write(error);
}

static bool write_array(FILE *out, const void *context, struct error *error)
{
    const struct array_writer *writer = context;
    if (writer->format->write_header)
        writer->format->write_header(writer->array, out);
    struct items elements = {writer->count, writer->format->delimiter ? 20 : 8, format_elements, writer};
    bool written = write_pages(&elements, (struct destination){write_bytes, out}, writer->threads, error);
    log_progress_end();
    return written;
}

bool array_file_write(const char *path, const struct array_data *array, unsigned threads, struct error *error)
{
    struct array_writer writer = {array, find_format(path, error), path, 0, threads};
    TRY(writer.format);
    shape_count(&array->shape, &writer.count);
    return staged_file_write(path, write_array, &writer, error);
}
