#!/bin/bash
# Creates the queue agent's tables, or migrates them to this image's version.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

if ! command -v init_queue_agent_state >/dev/null; then
    echo "This image has no init_queue_agent_state, so the tables stay as they are."
    exit 0
fi

usage=$(init_queue_agent_state --help)
if [[ $usage == *--latest* ]]; then
    init_queue_agent_state --latest --proxy "$PROXY"
else
    # Before 24.1 the tables had no versions.
    init_queue_agent_state --proxy "$PROXY" --recursive --ignore-existing \
        --create-registration-table --create-replicated-table-mapping-table
fi
