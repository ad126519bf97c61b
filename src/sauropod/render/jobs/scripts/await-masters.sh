#!/bin/bash
# Waits until most masters of each cell have loaded their state. A master's pod is ready long before that.
# It changes nothing, and has no deadline of its own: a large snapshot loads slowly, and the update keeps the time.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"
# shellcheck source-path=SCRIPTDIR
source "$here/hydra.sh"

has_active_quorum() {
    local listed all peer active=0
    listed=$(peers "$1") || return 1
    mapfile -t all <<<"$listed"
    for peer in "${all[@]}"; do
        if says "$(hydra "$peer")" active && ((2 * ++active > ${#all[@]})); then
            return 0
        fi
    done
    return 1
}

for tag in "$PRIMARY_CELL_TAG" "${SECONDARY_CELL_TAGS[@]}"; do
    until has_active_quorum "$tag"; do
        sleep 0.5
    done
    echo "Master cell $tag has an active quorum."
done
