// The commands. Each reports its own errors and returns the exit status.
#pragma once

#include "cli/options.h"
#include "input/array.h"

enum status run_minmax(const struct options *options, struct printer *printer);
enum status run_mean3(const struct options *options, struct printer *printer);
enum status run_compare(const struct options *options, struct printer *printer);
enum status run_colsum(const struct options *options, struct printer *printer);
enum status run_lu(const struct options *options, struct printer *printer);
enum status run_info(const struct options *options, struct printer *printer);
enum status run_merge(const struct options *options, struct printer *printer);
