# Runs one script. posix.go sets the lw_ names, and transcript.go reads the reports.
report() { printf '\n%s %s\n' "$lw_token" "$*"; }
refuse() {
  report refused "$*"
  exit 1
}
await_end_of_input() { while read -r lw_line; do :; done; }

# strays prints our descendants that have left the process group.
strays() {
  ps -A -o pid= -o ppid= -o pgid= | awk -v top=$$ '
    { parent[$1] = $2; group[$1] = $3 }
    END {
      for (pid in parent) {
        for (up = pid; up != top && up in parent && parent[up] != up;) up = parent[up]
        if (up == top && group[pid] != group[top]) print pid
      }
    }'
}

# watch ends the script once the input does. sshd has given the session a process group of its own.
watch() {
  await_end_of_input
  trap '' TERM
  lw_strays=$(strays)
  kill -s TERM 0 $lw_strays
  sleep 2
  [ -z "$lw_inline" ] || rm -f "$lw_file"
  kill -s KILL $lw_strays $(strays) 0
}

{ [ -d "$lw_directory" ] || mkdir -p -m 700 "$lw_directory"; } && cd "$lw_directory" ||
  refuse "the directory $lw_directory cannot be used; choose one that the user may create"

if [ -n "$lw_inline" ]; then
  lw_file=$(mktemp 2>/dev/null || mktemp "$PWD/.script.XXXXXX") || exit
  printf %s "$lw_inline" >"$lw_file" || { rm -f "$lw_file"; exit 1; }
fi
[ -f "$lw_file" ] && [ -r "$lw_file" ] || refuse "there is no readable script $lw_file in $PWD; check its path, and that it is uploaded"

# With its interpreter named, a script needs no executable bit, and may be on a noexec mount.
lw_first=$(dd if="$lw_file" bs=256 count=1 2>/dev/null | LC_ALL=C tr -d '\000\r' | head -n 1)
set -f
case $lw_first in
  '#!'*[![:space:]]*) set -- ${lw_first#??} ;;
  ?ELF*) [ -x "$lw_file" ] || chmod u+x "$lw_file"; set -- ;;
  *) set -- /bin/sh -e ;;
esac

report started
trap : TERM
exec 3<&0 </dev/null
{
  watch <&3 >/dev/null 2>&1 &
  lw_stopping=
  trap lw_stopping=yes TERM
  (set -- "$@" "$lw_file" && lw_export && exec "$@") 3<&-
  lw_code=$?
  # KILL, because a shell that has only just forked may swallow any other signal.
  [ -n "$lw_stopping" ] || { kill -s KILL $! && wait $!; } 2>/dev/null
  [ -z "$lw_inline" ] || rm -f "$lw_file"
  report exit $lw_code
  # Were we to end before the report has arrived, a sudo that logs output would drop it.
  await_end_of_input <&3
} 2>&1 | {
  # A daemon may keep the pipe, so the relay is in the background, where it holds up no session.
  # Once the session is gone the second cat drains the pipe, or a write would kill the daemon.
  trap '' TERM
  exec 3<&0
  { cat; cat >/dev/null; } <&3 &
} 2>/dev/null
exit
