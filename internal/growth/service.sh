# Looks after the Loopwright in this folder. Usage: sh service.sh start|status|log|stop|kill
set -eu
cd "$(dirname "$0")"
action=${1-}
# That sets name, role, lasting and patience, and the arguments of the program.
. ./service.env

# pids finds the program by its command line, which a crash cannot leave out of date as it could a file.
pids() {
  ps -A -ww -o pid= -o args= | while read -r pid command; do
    case $command in "./loopwright "*" --config $name.yaml") echo "$pid" ;; esac
  done
}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }
system_unit=/etc/systemd/system/$name.service
user_unit=$HOME/.config/systemd/user/$name.service

# unit prints one that is wanted by $1, with $2 as a further line. Components must outlive the program.
unit() {
  folder=$(printf '%s\n' "$PWD" | sed 's/%/%%/g')
  printf '%s\n' '[Unit]' "Description=Loopwright $role" After=network-online.target Wants=network-online.target StartLimitIntervalSec=0 \
    '[Service]' "WorkingDirectory=$folder" 'ExecStart=/bin/sh service.sh run' Restart=always RestartSec=2 \
    KillMode=process "TimeoutStopSec=$patience" UMask=0077 "$2" '[Install]' "WantedBy=$1"
}

start() {
  rm -f stopping
  if [ "$lasting" = yes ] && [ -d /run/systemd/system ]; then
    if as_root true 2>/dev/null; then
      unit multi-user.target "User=$(id -un)" | as_root tee "$system_unit" >/dev/null
      as_root systemctl daemon-reload
      as_root systemctl enable --now "$name"
      return
    elif loginctl --no-ask-password enable-linger 2>/dev/null && systemctl --user daemon-reload 2>/dev/null; then
      mkdir -p "${user_unit%/*}"
      unit default.target '' >"$user_unit"
      systemctl --user daemon-reload
      systemctl --user enable --now "$name"
      return
    fi
  fi
  [ -z "$(pids)" ] || return 0
  $(command -v setsid || :) nohup sh service.sh run </dev/null >>log 2>&1 &
}

# stop signals only once, since a second signal would cut the drain short.
stop() {
  trap '' TERM
  if [ -e "$system_unit" ]; then
    as_root systemctl --no-block disable --now "$name"
    as_root rm -f "$system_unit"
  elif [ -e "$user_unit" ]; then
    systemctl --user --no-block disable --now "$name"
    rm -f "$user_unit"
  elif [ ! -e stopping ]; then
    for pid in $(pids); do kill -s TERM "$pid" || :; done
  fi
  : >stopping
}

log() {
  if [ -e "$system_unit" ]; then
    as_root journalctl --no-pager -o cat -n 20 -u "$name"
  elif [ -e "$user_unit" ]; then
    journalctl --user --no-pager -o cat -n 20 -u "$name"
  else
    tail -n 20 log
  fi
}

umask 077
case $action in
  run) exec ./loopwright "$@" --config "$name.yaml" ;;
  start)
    start
    tries=50
    while [ -z "$(pids)" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.1; done
    ;;
  stop) stop ;;
  log) log ;;
  kill) for pid in $(pids); do kill -s KILL "$pid" || :; done ;;
  status)
    if [ -z "$(pids)" ]; then
      echo stopped
    elif [ -e "$system_unit" ] || [ -e "$user_unit" ]; then
      echo supervised
    else
      echo running
    fi
    ;;
  *) echo "usage: sh $0 start|status|log|stop|kill" >&2 && exit 2 ;;
esac
