#!/bin/bash
# Creates the YQL agents' users, and adds the agents to the cluster connection.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

create_user "$USER_NAME" "${USER_TOKEN:-}"
make_superuser "$USER_NAME"

if [[ -n $DQ_USER ]]; then
    create_user "$DQ_USER" "${DQ_TOKEN:-}"
    create_directory //sys/yql_agent/dq
    grant "$DQ_USER" 'create; read; remove; write' //sys/yql_agent/dq
    grant "$DQ_USER" use //sys/accounts/sys
fi

# Step by step, which keeps whatever else an administrator has put there.
channel=//sys/@cluster_connection
for step in yql_agent stages production channel; do
    channel+=/$step
    set_if_missing "$channel" '{}'
done
yt set "$channel/disable_balancing_on_single_address" %false
yt set "$channel/addresses" "$ADDRESSES"

connection=$(yt get //sys/@cluster_connection)
yt set "//sys/clusters/$(escaped "$CLUSTER_NAME")" <<<"$connection"
