# shellcheck shell=bash
# Reads what the masters say of themselves. It all works while they are read-only.

# As a container's first process, bash would otherwise ignore this signal.
trap 'exit 143' TERM

# unsynced COMMAND PATH: prints the reply as JSON without spaces.
unsynced() {
    local path=${2//\[/\\\\[} # An IPv6 address's bracket is escaped for YPath, and that backslash for YSON.
    yt execute "$1" "{path=\"$path\"; output_format=json; $UNSYNCED}" | tr -d ' \n'
}

# peers TAG: prints the Cypress path of each master of that cell.
peers() {
    local directory=//sys/secondary_masters/$1
    [[ $1 != "$PRIMARY_CELL_TAG" ]] || directory=//sys/primary_masters
    unsynced list "$directory" | grep -oE '[^"]+:[0-9]+' | sed "s|^|$directory/|"
}

# hydra PEER: prints its state, or nothing if it does not answer.
hydra() {
    unsynced get "$1/orchid/monitoring/hydra" 2>/dev/null || true
}

# says STATE FLAG: whether that flag is set in what `hydra` printed.
says() {
    [[ $1 == *"\"$2\":true"* ]]
}
