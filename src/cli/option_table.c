#include "cli/option_table.h"

#include "cli/option_values.h"

#define AT(member) offsetof(struct options, member)

// clang-format off
const struct option_row option_table[] = {
    {"by", 0, GROUP_SCOPE, "all|column|row", set_choice, AT(scope),
     "one result for the whole array, or one for each column or row", nullptr},
    {"plot", 0, GROUP_PLOT, nullptr, set_flag, AT(output.plot),
     "draw the profile; --print picks the fields", "json output shard"},

    {"pair", 0, GROUP_MEAN3, "FILE", set_text, AT(mean3.pair),
     "read a second set, and leave a pair out if either point is", nullptr},
    {"keep-zeros", 0, GROUP_MEAN3, nullptr, set_flag, AT(mean3.keep_zeros),
     "count points at (0,0,0), which are otherwise left out", nullptr},

    {"atol", 0, GROUP_COMPARE, "A", set_tolerance, AT(compare.atol),
     "match if |actual - expected| <= A + R * |expected|", nullptr},
    {"rtol", 0, GROUP_COMPARE, "R", set_tolerance, AT(compare.rtol),
     "the R of that rule; both are 0 by default", nullptr},
    {"ulp", 0, GROUP_COMPARE, "N", set_count, AT(compare.ulp),
     "also match if at most N floats apart", nullptr},
    {"bitwise", 0, GROUP_COMPARE, nullptr, set_flag, AT(compare.bitwise),
     "require the same type and the same bits", "atol rtol ulp"},
    {"allow", 0, GROUP_COMPARE, "N|P%", set_allowance, 0,
     "let so many finite mismatches still be equal", nullptr},
    {"first", 0, GROUP_COMPARE, "N", set_count, AT(compare.first),
     "list the first N mismatches (10)", nullptr},
    {"map", 0, GROUP_COMPARE, nullptr, set_flag, AT(compare.map),
     "draw where in the array the mismatches lie", nullptr},
    {"include", 0, GROUP_COMPARE, "GLOB", add_glob, AT(compare.includes),
     "compare only the files, arrays or JSON leaves so named", nullptr},
    {"exclude", 0, GROUP_COMPARE, "GLOB", add_glob, AT(compare.excludes),
     "leave out the files, arrays or JSON leaves so named", nullptr},
    {"expected-dtype", 0, GROUP_COMPARE, "TYPE", set_dtype, AT(compare.expected_dtype),
     "the type of a raw EXPECTED, if it is not that of --dtype", nullptr},
    {"junit", 0, GROUP_COMPARE, "FILE", set_text, AT(compare.junit),
     "write a JUnit XML report", "shard"},

    {"solve", 0, GROUP_LU, "FILE", set_text, AT(lu.solve),
     "solve A X = B for the B in FILE; X goes to --output", nullptr},
    {"check", 0, GROUP_LU, nullptr, set_flag, AT(lu.check),
     "work out a residual even without --solve", nullptr},
    {"factors", 0, GROUP_LU, "FILE", set_text, AT(lu.factors),
     "write L and U, as scipy.linalg.lu_solve takes them", nullptr},
    {"pivots", 0, GROUP_LU, "FILE", set_text, AT(lu.pivots),
     "write the row that each step swapped in", nullptr},
    {"perm", 0, GROUP_LU, "FILE", set_text, AT(lu.perm),
     "write the row order, so that A[perm] = L U", nullptr},

    {"concat", 0, GROUP_JOIN, nullptr, nullptr, 0,
     "join the files into one array, by rows", "stack"},
    {"stack", 0, GROUP_JOIN, nullptr, nullptr, 0,
     "join the files into one array, along a new first axis", nullptr},
    {"shard", 0, GROUP_SHARD, "I/N", set_shard, 0,
     "work on share I of N, and print a partial result for merge", "print output"},

    {"columns", 'c', GROUP_INPUT, "LIST", set_text, AT(read.columns),
     "pick columns by name, position or range: x,y or 0,4-7", nullptr},
    {"shape", 0, GROUP_INPUT, "SIZES", set_shape, 0,
     "shape raw input or reshape any other: 512,2048 or -1,3", nullptr},
    {"na", 0, GROUP_INPUT, "LIST", set_text, AT(read.missing_values),
     "more values that mean missing: -999,65535", nullptr},
    {"format", 0, GROUP_INPUT, "NAME", set_text, AT(read.format),
     "raw, npy, npz, csv, safetensors, hdf5, mtx, ply or pcd", nullptr},

    {"dtype", 0, GROUP_RAW, "TYPE", set_dtype, AT(read.dtype),
     "read raw elements of this type: uint16, int32, f32, bf16, ...", nullptr},
    {"offset", 0, GROUP_RAW, "BYTES", set_count, AT(read.offset),
     "skip a header of so many bytes", nullptr},
    {"order", 0, GROUP_RAW, "C|F", set_order, 0,
     "stored by rows (C, the default) or by columns (F)", nullptr},
    {"big-endian", 0, GROUP_RAW, nullptr, set_flag, AT(read.big_endian),
     "the most significant byte comes first", nullptr},

    {"delimiter", 0, GROUP_TEXT, "CHAR", set_delimiter, 0,
     "what separates cells: a character, tab, or space for blanks", nullptr},
    {"decimal", 0, GROUP_TEXT, ".|,", set_decimal, 0,
     "the decimal mark", nullptr},
    {"header", 0, GROUP_TEXT, nullptr, nullptr, 0,
     "the first row names the columns", "no-header"},
    {"no-header", 0, GROUP_TEXT, nullptr, nullptr, 0,
     "the first row is data", nullptr},
    {"skip", 0, GROUP_TEXT, "LINES", set_count, AT(read.skip_lines),
     "the table starts after so many lines", nullptr},
    {"text", 0, GROUP_TEXT, "COLUMNS", set_text, AT(read.text_columns),
     "these columns hold text, whatever they look like", nullptr},

    {"json", 0, GROUP_COMMON, nullptr, set_flag, AT(output.json),
     "print each result as a line of JSON", nullptr},
    {"print", 'p', GROUP_COMMON, "FIELD,...", set_text, AT(output.print),
     "print only these fields, tab-separated, with no heading", nullptr},
    {"output", 'o', GROUP_COMMON, "FILE", set_text, AT(output.output),
     "write one field as .npy, .csv, .tsv, .txt, .mtx, .bin or .raw", nullptr},
    {"with-filename", 'H', GROUP_COMMON, nullptr, set_flag, AT(output.with_filename),
     "print the file's name even if there is only one", nullptr},
    {"no-heading", 0, GROUP_COMMON, nullptr, set_flag, AT(output.no_heading),
     "print the table without its heading", nullptr},
    {"files-from", 0, GROUP_COMMON, "FILE", set_text, AT(files_from),
     "take the names of the inputs from FILE, a line each", nullptr},
    {"null", '0', GROUP_COMMON, nullptr, set_flag, AT(null_separated),
     "those names end with NUL, as from find -print0", nullptr},
    {"forbid-nan", 0, GROUP_COMMON, nullptr, set_flag, AT(read.forbid_nan),
     "make a NaN or a missing cell an error", nullptr},
    {"device", 0, GROUP_COMMON, "auto|cpu|gpu", set_choice, AT(engine.device),
     "where to work; auto takes whichever finishes first", nullptr},
    {"threads", 0, GROUP_COMMON, "N", set_threads, 0,
     "use N threads, not every CPU allowed", nullptr},
    {"verbose", 'v', GROUP_COMMON, nullptr, set_flag, AT(verbose),
     "say how files are read, on which device, and how fast", "quiet"},
    {"quiet", 'q', GROUP_COMMON, nullptr, set_flag, AT(output.quiet),
     "print only errors", nullptr},
    {"help", 'h', GROUP_COMMON, nullptr, set_flag, AT(wants_help),
     "print this help", nullptr},
    {"version", 0, GROUP_COMMON, nullptr, set_flag, AT(wants_version),
     "print the version and the features built in", nullptr},
    {},
};
// clang-format on

static_assert(COUNT_OF(option_table) <= MAX_OPTIONS, "the options given are kept as the bits of a uint64_t");

const struct option_row *option_named(struct span name)
{
    for (const struct option_row *row = option_table; row->name; row++)
        if (span_is(name, row->name))
            return row;
    return nullptr;
}
