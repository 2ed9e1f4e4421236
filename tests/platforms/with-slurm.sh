#!/bin/bash
# with-slurm.sh COMMAND...: run it beside a one-node Slurm, as root, in a new network namespace.
set -eu
state=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$state"' EXIT

ip link set lo up
# Without a second address, getaddrinfo finds no usable address family.
ip address add 127.0.0.2/8 dev lo

mkdir "$state/controller" "$state/node"
(umask 077 && head -c 1024 /dev/urandom > "$state/munge.key")
export SLURM_CONF=$state/slurm.conf
cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=main Nodes=node
END

start_daemon() {
    "$@" >> "$state/log" 2>&1 < /dev/null &
    daemons+=($!)
}
wait_until() {
    for _ in $(seq 120); do eval "$1" && return; sleep 0.5; done
    cat "$state/log" >&2
    exit 1
}
start_daemon munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munge.pid" --seed-file="$state/seed"
wait_until '[ -S "$state/munge.socket" ]'
start_daemon slurmctld -D
start_daemon slurmd -D -N node
wait_until '[ "$(sinfo --noheader --format %T)" = idle ]'
"$@"
