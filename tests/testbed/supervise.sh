# Runs "$@" in new cgroups and namespaces, and removes them when it ends or this
# script is signalled. It stays outside the box, so it outlives what it cleans up.
set -euo pipefail

# The box's cgroups are children of our own, so the machine's limits still apply.
parents=()
while IFS=: read -r _ controllers path; do
  controllers=${controllers#name=}
  parent=/sys/fs/cgroup/${controllers:-unified}${path%/}
  if [[ -d $parent ]]; then parents+=("$parent"); fi
done </proc/self/cgroup

# remove PID deletes the cgroups of that supervisor's box. It fails while they hold processes.
remove() {
  local parent status=0
  for parent in "${parents[@]}"; do
    if [[ -d $parent/loopwright-box-$1 ]]; then
      find "$parent/loopwright-box-$1" -depth -type d -exec rmdir {} + 2>/dev/null || status=1
    fi
  done
  return $status
}

# Boxes whose supervisor was itself killed left empty cgroups.
for stale in "${parents[0]}"/loopwright-box-*; do
  if [[ ! -d /proc/${stale##*-} ]]; then remove "${stale##*-}" || true; fi
done

box=
cleanup() {
  trap '' TERM INT HUP PIPE
  if [[ $box ]]; then
    disown "$box"
    kill -KILL "$box" 2>/dev/null || true
  fi
  for _ in {1..300}; do
    remove $$ && return
    sleep 0.1
  done
  echo "testbed: could not remove the cgroups named loopwright-box-$$" >&2
}
trap cleanup EXIT
trap 'exit 143' TERM INT HUP

(
  for parent in "${parents[@]}"; do
    cgroup=$parent/loopwright-box-$$
    mkdir -p "$cgroup"
    for file in cpuset.cpus cpuset.mems; do
      if [[ -f $cgroup/$file ]]; then cat "$parent/$file" >"$cgroup/$file"; fi
    done
    echo $BASHPID >"$cgroup/cgroup.procs"
  done
  # Bash makes a background job ignore these two, and the tests would inherit that.
  exec env --default-signal=INT,QUIT setpriv --pdeathsig KILL \
    unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc --propagation private "$@"
) &
box=$!
status=0
wait "$box" || status=$?
box=
exit $status
