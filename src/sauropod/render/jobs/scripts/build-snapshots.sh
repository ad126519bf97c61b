#!/bin/bash
# Makes the masters read-only, and reports which of them hold the snapshots. The operator judges the report.
# It has a line for each cell: the tag, then NAME=SNAPSHOT for each active master, with no number if it lacks one.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"
# shellcheck source-path=SCRIPTDIR
source "$here/hydra.sh"

# Sets `report`, and sets `building` if any master is still at it.
survey() {
    local tag listed peer state name
    report='' building=''
    for tag in "$PRIMARY_CELL_TAG" "${SECONDARY_CELL_TAGS[@]}"; do
        report+=$tag
        listed=$(peers "$tag")
        for peer in $listed; do
            state=$(hydra "$peer") name=${peer##*/}
            says "$state" active || continue
            report+=" ${name%%[.:]*}="
            if says "$state" building_snapshot || says "$state" entering_read_only_mode; then
                building=yes
            elif says "$state" read_only && says "$state" last_snapshot_read_only &&
                [[ $state =~ \"last_snapshot_id\":([0-9]+) ]]; then
                report+=${BASH_REMATCH[1]}
            fi
        done
        report+=$'\n'
    done
}

# A master renews what it says of itself every three seconds.
STALE_SECONDS=4

request() {
    yt execute build_master_snapshots '{set_read_only=%true; wait_for_snapshot_completion=%true; retry=%false}'
}

rebuilt=''
until complaint=$(request 2>&1); do
    echo "$complaint" >&2
    if [[ -z $rebuilt && $complaint == *"snapshot in read-only mode"* ]]; then
        # An earlier build has failed, and read-only masters begin no other.
        rebuilt=yes
        leave_read_only
    else
        # The request may time out while a large snapshot is written. Asking again joins that build.
        sleep "$STALE_SECONDS"
        survey
        [[ -n $building ]] || fail "The masters have built no snapshot."
    fi
done
survey
if [[ $report == *=[[:space:]]* ]]; then # some master seems to lack it
    sleep "$STALE_SECONDS"
    survey
fi
while [[ -n $building ]]; do
    sleep 1
    survey
done
cells=$(unsynced get //sys/tablet_cells/@count)
printf '%stablet_cells count=%s\n' "$report" "${cells//[^0-9]/}" | tee /dev/termination-log
