#!/bin/bash
# Creates the operations archive, or migrates it to this image's version.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

# Older images spell it in the singular.
program=$(command -v init_operations_archive || command -v init_operation_archive) ||
    fail "This image has no init_operations_archive."
"$program" --force --latest --proxy "$PROXY"

set_if_missing //sys/cluster_nodes/@config '{"%true"={job_agent={enable_job_reporter=%true}}}'
