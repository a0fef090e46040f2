// The commands. Each reports its own errors and returns the exit status.
#pragma once

#include "cli/options.h"
#include "shard/partial.h"

enum status run_minmax(const struct options *options, struct printer *printer);
enum status run_mean3(const struct options *options, struct printer *printer);
enum status run_compare(const struct options *options, struct printer *printer);
enum status run_colsum(const struct options *options, struct printer *printer);
enum status run_lu(const struct options *options, struct printer *printer);
enum status run_info(const struct options *options, struct printer *printer);
enum status run_merge(const struct options *options, struct printer *printer);

// For `merge`: each prints what one run would have. Sets `*status` only to STATUS_NO; false means trouble.
typedef bool merger(struct partials *partials, const struct options *options, struct printer *printer,
                    enum status *status, struct error *error);
merger merge_minmax, merge_mean3, merge_compare, merge_colsum;
