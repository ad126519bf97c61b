#!/bin/bash
# Makes the masters writable. It talks to them directly, because no proxy may be up.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

leave_read_only
