# shellcheck shell=bash
# For the benchmarks that are scripts: programs that end when the script does.

# shellcheck source=scripts/run.sh
source "$(dirname "$0")/../scripts/run.sh"

scratch=$(mktemp -d)
export XDG_DATA_HOME=$scratch XDG_STATE_HOME=$scratch

trap 'stop_children; rm -r "$scratch"' EXIT

# start_logged NAME TEXT COMMAND...: returns once the command has logged TEXT.
start_logged() {
  local log=$scratch/$1.log state=$scratch/$1.state text=$2
  shift 2
  STATE_DIRECTORY=$state:$scratch "$@" 2>"$log" &
  children+=($!)
  until grep -qs "$text" "$log"; do
    kill -0 $! 2>/dev/null || { cat "$log" >&2 && exit 1; }
    sleep 0.02
  done
}

cpu_seconds() {
  awk -v hz="$(getconf CLK_TCK)" '{ print ($14 + $15) / hz }' "/proc/$1/stat"
}
