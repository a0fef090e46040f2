// The table of formats, and how a file is matched to one.
#pragma once

#include "input/formats/reader.h"

struct format {
    const char *name;
    const char *extensions; // with a blank after each

    // How the file starts. Under six bytes, raw data or text may start the same way by chance.
    struct span signature;
    bool (*probe)(struct span head); // for a signature that is not a fixed prefix

    // One of these is set.
    const struct reader *reader;
    const char *module; // a reader whose library is slow to load: see module.h
    struct source *(*unpack)(struct source *packed, struct error *error); // borrows `packed`
    const char *refusal;                                                  // what it is, and how to convert it
};

extern const struct format *const csv_format, *const raw_format;

// By the bytes at the source's position, else by `name`. Binary data of no known format is raw.
bool format_detect(struct source *source, struct span name, const struct read_options *options,
                   const struct format **format, struct error *error);

// nullptr if the name's extension is of no format.
const struct format *format_of_name(struct span name);
bool format_parse(const char *name, const struct format **format, struct error *error);
