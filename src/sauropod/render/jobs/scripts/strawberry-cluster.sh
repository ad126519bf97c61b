#!/bin/bash
# Lets Strawberry create what it needs in Cypress.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

chyt-controller init-cluster --config-path "$here/$CONFIG_FILE" "${CONTROLLER_OPTIONS[@]}"
