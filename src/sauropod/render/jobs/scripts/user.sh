#!/bin/bash
# Creates a component's user, with the token in that component's Secret.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

create_user "$USER_NAME" "${USER_TOKEN:-}"
if [[ -n $SUPERUSER ]]; then
    make_superuser "$USER_NAME"
fi
