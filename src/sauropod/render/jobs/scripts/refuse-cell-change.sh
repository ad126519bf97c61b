#!/bin/bash
# Stands under the names of the upstream operator's steps for adding a master cell.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

fail "Sauropod does not add master cells to a running cluster, nor change their roles."
