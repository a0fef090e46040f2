// The setters of the option table: each checks one kind of value.
#pragma once

#include "cli/option_table.h"

// These store at the row's offset.
option_setter set_flag, set_text, set_count, set_tolerance, set_choice, set_dtype, add_glob;

option_setter set_threads, set_shard, set_shape, set_order, set_delimiter, set_decimal, set_allowance;
