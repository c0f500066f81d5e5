# shellcheck shell=bash
# ./dev run and ./dev cluster: several programs, which all stop together.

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

# Takes the address, and the folder of the programs if the native client can play the game.
invite_and_wait() {
  printf '\n  Play in a browser:  http://%s/\n' "$1"
  (($# == 1)) || printf '  Or natively:        %s/freshet-client %s\n' "$2" "$1"
  printf '\n  Ctrl-C stops it.\n\n'
  while all_running; do
    sleep 0.5
  done
  say "one of the programs has stopped"
  exit 1
}

run_game() {
  local address=127.0.0.1:${FRESHET_PORT:-48888}
  local program=bin/freshet-server page=build/share/freshet/web workload=world
  case ${1:-} in
    '' | -*) ;;
    nanommo) shift ;;
    arena)
      program=bin/freshet-arena page=build/share/freshet/arena workload=crowd
      shift
      ;;
    summit)
      program=bin/freshet-summit page=build/share/freshet/summit workload=climb
      shift
      ;;
    whist)
      program=examples/whist page=examples/whist/web workload=
      cmake --build build --target whist
      shift
      ;;
    *)
      say "unknown game '$1'; there are nanommo, arena, summit and whist"
      exit 2
      ;;
  esac
  trap stop_children EXIT
  trap 'exit 0' INT TERM

  # A folder takes one server at a time.
  export STATE_DIRECTORY=build/data/${program#*/}${FRESHET_PORT:+-$FRESHET_PORT}
  start "build/$program" --listen "$address" "$@"
  start build/bin/freshet-gateway --listen "$address" --server "$address" --web "$page"
  [[ $workload ]] || invite_and_wait "$address"
  start build/bin/freshet-bench bots --server "$address" --count 8 --workload "$workload"

  invite_and_wait "$address" build/bin
}

# In a process group of its own: Ctrl-C must not reach it before the zones have saved.
start_nats() {
  local store=$1 address=$2 log=$1/nats-server.log
  mkdir -p "$store"
  : >"$log"
  set -m
  PATH=$PATH:/usr/sbin nats-server --jetstream --store_dir "$store" --addr "${address%:*}" \
    --port "${address#*:}" >>"$log" 2>&1 </dev/null &
  set +m
  children+=($!)
  until grep -q 'Server is ready' "$log"; do
    all_running || {
      say "nats-server did not start: $(tail -n 1 "$log")"
      exit 1
    }
    sleep 0.05
  done
}

# Takes the folder of the programs, that of the data, and flags for the zones.
run_cluster() {
  local bin=$1 store=$2 port=${FRESHET_PORT:-48888}
  local west=127.0.0.1:$port east=127.0.0.1:$((port + 1)) nats=127.0.0.1:$((port + 2))
  shift 2
  trap stop_children EXIT
  trap 'exit 0' INT TERM HUP

  export STATE_DIRECTORY=$store
  start_nats "$store" "$nats"
  start "$bin/freshet-server" --listen "$east" --nats "nats://$nats" --zone east "$@"
  start "$bin/freshet-server" --listen "$west" --nats "nats://$nats" --zone west "$@"
  start "$bin/freshet-gateway" --listen "$west" --server "$west,$east"
  printf '\n  Zones:              west at %s, east at %s' "$west" "$east"
  invite_and_wait "$west" "$bin"
}
