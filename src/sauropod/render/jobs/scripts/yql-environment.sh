#!/bin/bash
# Creates the YQL agents' users, and adds the agents to the cluster connection.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

create_user "$USER_NAME" "${USER_TOKEN:-}"
make_superuser "$USER_NAME"

if [[ -n $DQ_USER ]]; then
    create_user "$DQ_USER" "${DQ_TOKEN:-}"
fi

# The agents' dynamic config starts empty, and then belongs to the administrator.
yt create document //sys/yql_agent/config --recursive --ignore-existing --attributes '{value={}}' >/dev/null

channel=//sys/@cluster_connection/yql_agent/stages/production/channel
if exists "$channel"; then
    # Key by key, which keeps whatever else an administrator has put there.
    yt set "$channel/disable_balancing_on_single_address" %false
    yt set "$channel/addresses" "$ADDRESSES"
else
    # With its missing parents in one write, because masters refuse a stage that has no addresses.
    path=$channel value="{disable_balancing_on_single_address=%false; addresses=$ADDRESSES}"
    until exists "${path%/*}"; do
        value="{${path##*/}=$value}"
        path=${path%/*}
    done
    yt set "$path" "$value"
fi

connection=$(yt get //sys/@cluster_connection)
yt set "//sys/clusters/$(escaped "$CLUSTER_NAME")" <<<"$connection"

if [[ -n $DQ_USER ]]; then
    create_directory //sys/yql_agent/dq
    grant "$DQ_USER" 'create; read; remove; write' //sys/yql_agent/dq
    grant "$DQ_USER" use //sys/accounts/sys
fi
