# Bash completion for arrstat. Commands, options, choices and fields are read from --help, so they always agree
# with the program.

# The lines under a heading of the help.
_arrstat_section() {
    sed -n "/^$1:/,/^\$/{/^ /p}"
}

# Prints the words that may be the value of option $1, or fails if it takes a file or no value.
_arrstat_values() {
    local placeholder
    placeholder=$(sed -nE "s/^  ($1, --[a-z-]+|(-.,|   ) $1) ([^ ]+) .*/\3/p" <<<"$2")
    case $placeholder in
    '' | FILE) return 1 ;;
    FIELD,...) _arrstat_section Fields <<<"$2" ;;
    TYPE) echo bool int{8,16,32,64} uint{8,16,32,64} float{16,32,64} bfloat16 ;;
    NAME) echo raw npy npz csv safetensors hdf5 mtx ply pcd ;;
    *%) ;;
    *'|'*) echo "${placeholder//|/ }" ;;
    esac
}

_arrstat() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 commands word command='' help words prefix=''
    commands=$("$program" --help | _arrstat_section Commands | awk '{print $1}')
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]] && command=$word
    done
    help=$("$program" ${command:+"$command"} --help)
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    if [[ $previous =~ ^--?[a-z][a-z-]*$ ]] && words=$(_arrstat_values "$previous" "$help"); then
        [[ $current == *,* ]] && prefix=${current%,*},
        compopt +o default 2>/dev/null
    elif [[ $current == -* ]]; then
        words=$(sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p' <<<"$help")
    elif [[ -z $command ]]; then
        words=$commands
    else
        words='' # the shell offers files
    fi
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${current#"$prefix"}")
}

complete -o default -F _arrstat arrstat
