#!/usr/bin/env bash
# Usage: slurm.sh FOLDER SHARDS COMMAND [ARGUMENT]...
# Submits an arrstat command as a Slurm job array, and a job that merges it into FOLDER/result.json.
# Prints the two job numbers. Choose resources with Slurm's own variables, such as SBATCH_PARTITION.
set -euo pipefail
folder=$1
shards=$2
shift 2
mkdir -p "$folder"

# A task that is killed and requeued writes its partial again from the start; merge refuses one that was cut short.
array=$(
    sbatch --parsable --requeue --array "0-$((shards - 1))" --output "$folder/shard-%a.log" \
        /dev/stdin "$folder" "$shards" "$@" <<'END'
#!/bin/sh
folder=$1 shards=$2
shift 2
exec arrstat "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" >"$folder/$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.partial"
END
)
array=${array%%;*}

merge=$(
    sbatch --parsable --dependency "afterok:$array" --kill-on-invalid-dep yes --output "$folder/merge.log" \
        /dev/stdin "$folder" "$array" <<'END'
#!/bin/sh
exec arrstat merge --json "$1/$2"-*.partial >"$1/result.json"
END
)
echo "$array ${merge%%;*}"
