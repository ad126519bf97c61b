#!/bin/bash
# Sets up a new cluster. On one that is already set up it changes nothing.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/library.sh"

# limit_users PERMISSIONS TYPE...: what ordinary users may do with objects of those types.
limit_users() {
    local type users="{action=allow; subjects=[users]; permissions=[$1]}"
    local admins='{action=allow; subjects=[admins]; permissions=[read; write; administer; create; remove]}'
    shift
    for type in "$@"; do
        yt set "//sys/schemas/$type/@acl" "[$users; $admins]"
    done
}

create_medium() {
    local name
    name=$(escaped "$1")
    exists "//sys/media/$name" || yt create "$medium_type" --attributes "{name=\"$name\"}" >/dev/null
    set_if_missing "//sys/accounts/sys/@resource_limits/disk_space_per_medium/$name" $((1024 ** 3))
}

# Prints the text without the white space around it, such as the line break that `echo` puts into a Secret.
stripped() {
    local LC_ALL=C text=$1
    text=${text#"${text%%[![:space:]]*}"}
    printf '%s' "${text%"${text##*[![:space:]]}"}"
}

create_administrator() {
    local name
    name=$(escaped "$ADMIN_LOGIN")
    create_user "$ADMIN_LOGIN" "$ADMIN_TOKEN"
    make_superuser "$ADMIN_LOGIN"
    if ! exists "//sys/users/$name/@hashed_password"; then
        yt execute set_user_password "{user=\"$name\"; new_password_sha256=\"$(sha256 "$ADMIN_PASSWORD")\"}" >/dev/null
    fi
}

exit_unless_cluster_is_new
leave_read_only

create_named group admins
limit_users 'read' user group rack data_center cluster_node tablet_cell tablet_cell_bundle tablet_action \
    access_control_object_namespace access_control_object_namespace_map
limit_users 'read; create' account scheduler_pool scheduler_pool_tree access_control_object
limit_users 'read; write; create' account_resource_usage_lease

if exists //sys/schemas/domestic_medium; then
    medium_type=domestic_medium
    limit_users 'read; create' domestic_medium
else
    medium_type=medium # its name on older servers
    limit_users 'read' medium
fi

create_named scheduler_pool_tree default 'config={nodes_filter=""}'
set_if_missing //sys/pool_trees/@default_tree default
exists //sys/pools || yt link //sys/pool_trees/default //sys/pools >/dev/null
exists //sys/pool_trees/default/research ||
    yt create scheduler_pool --attributes '{name=research; pool_tree=default}' >/dev/null

create_directory //home
yt set //sys/@cluster_connection <<<"$CLUSTER_CONNECTION"
yt set //sys/@cluster_name "\"$(escaped "$CLUSTER_NAME")\""
for medium in "${MEDIA[@]}"; do
    create_medium "$medium"
done

ADMIN_LOGIN=$(stripped "${ADMIN_LOGIN:-}")
ADMIN_TOKEN=$(stripped "${ADMIN_TOKEN:-}")
if [[ -n $ADMIN_LOGIN && -n ${ADMIN_PASSWORD:-} && -n $ADMIN_TOKEN ]]; then
    create_administrator
else
    echo "No administrator is created: that takes spec.adminCredentials, a Secret with login, password and token."
fi
create_sidecar_users

yt remove --force //sys/@provision_lock
