#!/bin/bash
# Creates the users of the masters' sidecars, which an update may have added.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

create_sidecar_users
