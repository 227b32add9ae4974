# Starts the daemons in the cluster's folder and namespaces. The arguments are hidden from the nodes.
exec >log 2>&1
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo takes the machine for one without IPv4.
ip address add 127.0.0.2/8 dev lo
echo head >/proc/sys/kernel/hostname
mkdir state n1 n2
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
until [ -S munge.socket ]; do kill -0 $! && sleep 0.02 || exit; done
# Slurm counts a GPU for any device.
echo 'Name=gpu File=/dev/null' >gres.conf
slurmctld -D &
until [ -s slurmctld.pid ]; do kill -0 $! && sleep 0.02 || exit; done
for node in n1 n2; do
    unshare --uts --mount sh -ec '
        echo "$0" >/proc/sys/kernel/hostname
        for dir; do mount -t tmpfs -o ro hidden "$dir"; done
        exec slurmd -D -N "$0"' "$node" "$@" &
done
echo $$ >pid.new && mv pid.new pid
wait
