# Runs as the first process of a host: makes it a throwaway copy of this machine,
# and runs sshd there until standard input ends.
set -euo pipefail
state=$1 tools=$2 name=$3
scratch=$state/scratch
root=$scratch/root

mount -t tmpfs tmpfs "$scratch"
mkdir -p "$root" "$scratch"/{all,usr}/{upper,work}
mount -t overlay -o "lowerdir=/,upperdir=$scratch/all/upper,workdir=$scratch/all/work" overlay "$root"
mount -t overlay -o "lowerdir=$tools/sshd/usr:/usr,upperdir=$scratch/usr/upper,workdir=$scratch/usr/work" overlay "$root/usr"
mount --rbind /dev "$root/dev"
mount -t proc proc "$root/proc"
mount -t tmpfs -o mode=1777 tmpfs "$root/tmp"
for dir in run root home; do mount -t tmpfs -o mode=755 tmpfs "$root/$dir"; done
mkdir -p "$root"/{run/sshd,home/tester,opt/tools}
mount --bind "$state/home" "$root/home/tester"
mount --bind -o ro "$tools" "$root/opt/tools"
ln -sfn /opt/tools/powershell/powershell/pwsh "$root/usr/local/bin/powershell"
ln -sfn /opt/tools/sshd/bin/tcsh "$root/usr/local/bin/tcsh"
cp -R --remove-destination "$state/etc" "$root"
echo "$name" >/proc/sys/kernel/hostname

env -i "$(command -v chroot)" "$root" /usr/sbin/sshd -D -e -f /etc/ssh/sshd_config &
cat <&0 >/dev/null &
wait -n
