# shellcheck shell=bash
# For the benchmarks that are scripts: programs that end when the script does.

scratch=$(mktemp -d)
children=()
export XDG_DATA_HOME=$scratch XDG_STATE_HOME=$scratch

# Last first, so that the bots leave before the server does.
clean_up() {
  local i
  for ((i = ${#children[@]} - 1; i >= 0; i--)); do
    kill "${children[i]}" 2>/dev/null || true
    wait "${children[i]}" 2>/dev/null || true
  done
  rm -r "$scratch"
}
trap clean_up EXIT

# start NAME TEXT COMMAND...: returns once the command has logged TEXT.
start() {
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
