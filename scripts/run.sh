# shellcheck shell=bash
# ./dev run: a server, a gateway and some bots, which all stop together.

children=()

# Last first, so that the bots and the browsers leave before the server does.
stop_children() {
  local i
  for ((i = ${#children[@]} - 1; i >= 0; i--)); do
    kill "${children[i]}" 2>/dev/null || true
    wait "${children[i]}" 2>/dev/null || true
  done
}

# Starts a program, passes its log on, and returns once it has logged its first line.
start() {
  local log line
  exec {log}< <(exec "$@" 2>&1 </dev/null)
  children+=($!)
  read -r line <&"$log" || exit 1
  printf '%s\n' "$line" >&2
  [[ $line != *error:* ]] || exit 1
  (
    trap '' INT
    exec cat >&2
  ) <&"$log" &
}

all_running() {
  local child
  for child in "${children[@]}"; do
    kill -0 "$child" 2>/dev/null || return 1
  done
}

run_game() {
  local address=127.0.0.1:${FRESHET_PORT:-48888}
  local program=freshet-server page=web workload=world
  case ${1:-} in
    '' | -*) ;;
    nanommo) shift ;;
    arena)
      program=freshet-arena page=arena workload=crowd
      shift
      ;;
    *)
      say "unknown game '$1'; there are nanommo and arena"
      exit 2
      ;;
  esac
  trap stop_children EXIT
  trap 'exit 0' INT TERM

  start "build/bin/$program" --listen "$address" --data "build/data/$program" "$@"
  start build/bin/freshet-gateway --listen "$address" --server "$address" \
    --web "build/share/freshet/$page"
  start build/bin/freshet-bench bots --server "$address" --count 8 --workload "$workload"

  printf '\n  Play in a browser:  http://%s/\n' "$address"
  printf '  Or natively:        build/bin/freshet-client %s\n\n  Ctrl-C stops it.\n\n' "$address"
  while all_running; do
    sleep 0.5
  done
  say "one of the programs has stopped"
  exit 1
}
