#!/bin/bash
# Creates the query tracker's tables, or migrates them to this image's version.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

if command -v init_query_tracker_state >/dev/null; then
    init_query_tracker_state --force --latest --proxy "$PROXY"
else
    echo "This image has no init_query_tracker_state, so the tables stay as they are."
fi
