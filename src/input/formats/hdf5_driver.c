// A file driver that serves the library from bytes in memory. It also shows where a chunk lies, which the
// library's own call finds only by walking the whole index for each chunk.
#include <stdlib.h>

#include "input/formats/hdf5_library.h"

struct memory_file {
    H5FD_t base;
    struct span bytes;
    haddr_t end; // of the addresses in use, as the superblock has it
};

// A read into this gets the bytes' place instead of a copy of them.
static struct span located;

static H5FD_t *open_file(const char *, unsigned, hid_t access, haddr_t)
{
    const struct span *bytes = H5Pget_driver_info(access);
    struct memory_file *file = bytes ? calloc(1, sizeof *file) : nullptr;
    if (file)
        file->bytes = *bytes;
    return (H5FD_t *)file;
}

static herr_t close_file(H5FD_t *file)
{
    free(file);
    return 0;
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t)
{
    return ((const struct memory_file *)file)->end;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t, haddr_t end)
{
    ((struct memory_file *)file)->end = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t)
{
    return ((const struct memory_file *)file)->bytes.size;
}

// The library reads ahead, and expects zeros past the end.
static herr_t read_bytes(H5FD_t *file, H5FD_mem_t, hid_t, haddr_t start, size_t size, void *into)
{
    struct span bytes = ((const struct memory_file *)file)->bytes;
    start = smaller(start, bytes.size);
    bytes = (struct span){bytes.data + start, smaller(size, bytes.size - start)};
    if (into == &located)
        located = bytes;
    else
        memset(mempcpy(into, bytes.data, bytes.size), 0, size - bytes.size);
    return 0;
}

static herr_t refuse_write(H5FD_t *, H5FD_mem_t, hid_t, haddr_t, size_t, const void *)
{
    return -1;
}

hid_t hdf5_open_in_memory(struct span bytes, struct error *error)
{
    static const H5FD_class_t class = {
#if H5_VERSION_GE(1, 13, 2)
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED,
#endif
        .name = "arrstat",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof bytes,
        .open = open_file,
        .close = close_file,
        .get_eoa = get_end,
        .set_eoa = set_end,
        .get_eof = get_size,
        .read = read_bytes,
        .write = refuse_write,
    };
    static hid_t driver;
    if (driver <= 0)
        driver = H5FDregister(&class);
    SCOPED hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t file = H5Pset_driver(access, driver, &bytes) < 0 ? H5I_INVALID_HID
                                                           : H5Fopen("memory", H5F_ACC_RDONLY, access);
    if (file < 0)
        hdf5_describe_last_failure(error);
    return file;
}

bool hdf5_locate_chunk(hid_t dataset, const hsize_t *corner, struct span *bytes, uint32_t *skipped_filters)
{
    located = (struct span){};
    TRY(H5Dread_chunk(dataset, H5P_DEFAULT, corner, skipped_filters, &located) >= 0);
    *bytes = located;
    return true;
}
