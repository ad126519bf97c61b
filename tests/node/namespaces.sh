#!/bin/sh
# The first process of the node's namespaces: it shields the machine, runs a command, and reaps orphans meanwhile.
# Usage: namespaces.sh FOLDER NODE_ADDRESS DNS_ADDRESS COMMAND...
set -eu
folder=$1 node=$2 dns=$3
shift 3

hostname node-1
mount -t tmpfs tmpfs /run
for path in /var/lib /var/log; do
    mkdir -p "$folder$path"
    mount --bind "$folder$path" "$path"
done

# Mounted anew, each hierarchy shows only the node's own control group.
hierarchies=$(grep -E '^[^ ]+ [^ ]+ cgroup2? ' /proc/mounts)
umount --recursive --lazy /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
echo "$hierarchies" | while read -r _ path type options _; do
    mkdir -p "$path"
    mount -t "$type" -o "$(echo "$options" | sed 's/,release_agent=[^,]*//')" "$type" "$path"
done
# In version 2, a group hands its controllers down only while it holds no process itself.
if [ -f /sys/fs/cgroup/cgroup.controllers ]; then
    mkdir /sys/fs/cgroup/init
    echo 0 >/sys/fs/cgroup/init/cgroup.procs
    sed 's/[^ ][^ ]*/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
fi

# The kubelet insists on these machine-wide settings, so it is shown files that already hold them.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    copy=$(mktemp -p /run)
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
done
mount --make-rshared /

# The default route leads nowhere. Without one, packets for Services would not reach kube-proxy's rules.
ip link set lo up
ip link add uplink up type bridge
ip address add "$node/32" dev uplink
ip address add "$dns/32" dev uplink
ip route add default dev uplink
echo 1 >/proc/sys/net/ipv4/ip_forward

"$@"
exit
