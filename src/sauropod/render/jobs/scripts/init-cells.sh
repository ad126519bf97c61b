#!/bin/bash
# Gives the master cells of a new cluster their roles, and leaves them read-only for a restart.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

cells_are_registered() {
    local registered tag
    registered=$(yt execute get "{path=\"//sys/@registered_master_cell_tags\"; $UNSYNCED}") || return 1
    for tag in "${SECONDARY_CELL_TAGS[@]}"; do
        grep -qwE "${tag}u?" <<<"$registered" || return 1
    done
}

exit_unless_cluster_is_new
if ((${#SECONDARY_CELL_TAGS[@]})); then
    eventually "the master cells ${SECONDARY_CELL_TAGS[*]} to register" cells_are_registered
fi
leave_read_only # an earlier run may have got as far as the snapshot
yt set //sys/@config/multicell_manager/cell_descriptors "$CELL_DESCRIPTORS"
yt set //sys/@config/multicell_manager/remove_secondary_cell_default_roles %true
enter_read_only
