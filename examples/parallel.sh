#!/usr/bin/env bash
# Usage: parallel.sh SHARDS COMMAND [ARGUMENT]...
# Runs an arrstat command in shards under GNU parallel, and prints the merged result as JSON.
# To use other machines that see the same files: PARALLEL='--sshlogin node1,node2 --workdir .' parallel.sh …
set -euo pipefail
shards=$1
shift

seq 0 $((shards - 1)) |
    parallel --halt now,fail=1 --quote arrstat "$@" --shard "{}/$shards" |
    arrstat merge --json
