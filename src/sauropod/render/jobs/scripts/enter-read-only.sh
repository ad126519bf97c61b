#!/bin/bash
# Makes the masters read-only and waits for their snapshots. For use by hand, when no proxy is up.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

enter_read_only
