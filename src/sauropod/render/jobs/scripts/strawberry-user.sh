#!/bin/bash
# Creates Strawberry's user, and tells the UI where the controller is.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

create_user "$USER_NAME" "${USER_TOKEN:-}"
make_superuser "$USER_NAME"
set_if_missing //sys/@ui_config '{}'
yt set //sys/@ui_config/chyt_controller_base_url "\"$(escaped "$CONTROLLER_URL")\""
