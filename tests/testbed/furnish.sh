# Runs as the first process of the box: gives it a network with no way out and
# throwaway system folders, then runs "$@". Arguments before that: the folder
# for the box's state, and its IP address.
set -euo pipefail
state=$1 address=$2
shift 2

mount -t tmpfs -o mode=755 tmpfs /run
mkdir "$state"
for dir in /etc /var/lib /var/log; do
  mkdir -p "$state/overlay$dir"/{upper,work}
  mount -t overlay -o "lowerdir=$dir,upperdir=$state/overlay$dir/upper,workdir=$state/overlay$dir/work" overlay "$dir"
done

echo testbed >/proc/sys/kernel/hostname
rm -f /etc/resolv.conf /etc/hosts
touch /etc/resolv.conf
printf '127.0.0.1 localhost\n%s testbed\n' "$address" >/etc/hosts
# A veth pair, because not every kernel has dummy links.
ip -batch - <<COMMANDS
link set lo up
link add node0 type veth peer name node1
address add $address/24 dev node0
link set node0 up
link set node1 up
COMMANDS

# Mounted anew, each hierarchy has the box's own cgroup as its root.
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
while IFS=: read -r _ controllers _; do
  name=${controllers#name=}
  dir=/sys/fs/cgroup/${name:-unified}
  mkdir "$dir"
  case $controllers in
    '') mount -t cgroup2 cgroup2 "$dir" ;;
    name=*) mount -t cgroup -o "none,$controllers" cgroup "$dir" ;;
    *) mount -t cgroup -o "$controllers" cgroup "$dir" ;;
  esac
done </proc/self/cgroup

# The kubelet sets these, and they are machine-wide: show it files that already agree.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$state/sysctl/${setting%=*}
  mkdir -p "${file%/*}"
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done
mount --make-rshared /

# tini reaps the orphans that container shims leave.
exec tini-static -- "$@"
