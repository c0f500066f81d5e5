#!/usr/bin/env bash
# What a cluster adds to a zone, with real processes on loopback: saving players who all move,
# draining them to another instance, and recovering them after a crash. Linux only; needs
# nats-server, sqlite3 and curl.
#
#   bench/zone-costs.sh [PLAYERS (2000)] [NATS NODES (3)] [SECONDS (60)] [STORED ACCOUNTS (100000)]
#
# FRESHET_BIN is the folder of the programs (build/bin).
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin

readonly players=${1:-2000} nodes=${2:-3} seconds=${3:-60} accounts=${4:-100000}
readonly bin=${FRESHET_BIN:-$(dirname "$0")/../build/bin}
readonly first_port=$((20000 + RANDOM % 10000)) # Nodes must know each other's before they start.

# shellcheck source=bench/programs.sh
source "$(dirname "$0")/programs.sh"

# port NODE KIND: 0 is for clients, 1 for routes and 2 for monitoring.
port() {
  echo $((first_port + 3 * $1 + $2))
}

start_nats() {
  local i routes="" cluster=()
  for ((i = 0; i < nodes; i++)); do routes+=${routes:+,}nats://127.0.0.1:$(port $i 1); done
  for ((i = 0; i < nodes; i++)); do
    ((nodes == 1)) ||
      cluster=(--cluster_name bench --cluster "nats://127.0.0.1:$(port $i 1)" --routes "$routes")
    start_logged "nats-$i" "Server is ready" nats-server -js -sd "$scratch/nats-$i" -n "nats-$i" \
      -a 127.0.0.1 -p "$(port $i 0)" -m "$(port $i 2)" "${cluster[@]}"
  done
  url=nats://127.0.0.1:$(port 0 0)
}

# Sets `pid` and `address`. The view is small, since sync is not what this measures.
start_instance() {
  start_logged "$1" "listening on" "$bin/freshet-server" --listen 127.0.0.1:0 --nats "$url" --zone zone \
    --spawn random --view-radius 50
  pid=${children[-1]}
  address=$(grep -om1 '127\.0\.0\.1:[0-9]*' "$scratch/$1.log")
}

start_bots() {
  start_logged "$1" "bots are playing" "$bin/freshet-bench" bots --server "$address" --count "$2" \
    --workload world --secret "the bots' secret"
}

# Each is a guest with a secret, a position and no fields, as nanommo saves one.
import_accounts() {
  start_logged single "listening on" "$bin/freshet-server" --listen 127.0.0.1:0 --data "$scratch/data"
  kill "${children[-1]}" && wait "${children[-1]}"
  sqlite3 "$scratch/data/freshet.db" "INSERT INTO records
    SELECT 'accounts', 'guest:stored-' || value,
      x'83a6736563726574c420$(printf '%064d' 0)a8706f736974696f6e92cd0100cd0100a66669656c647380'
    FROM generate_series(1, $accounts)"
  "$bin/freshet-server" --nats "$url" --import "$scratch/data" --log-level warn
}

# The time; the CPU seconds of all nodes, and of a zone's threads other than the tick's; and the
# messages and bytes that the nodes have had from clients.
sample() {
  local i
  for ((i = 0; i < nodes; i++)); do
    cpu_seconds "${children[i]}"
    curl --silent --noproxy '*' "http://127.0.0.1:$(port $i 2)/connz?state=all"
  done | awk -F'[:,]' -v now="$EPOCHREALTIME" -v all="$(cpu_seconds "$1")" \
    -v tick="$(cpu_seconds "$1/task/$1")" '
      { sub(/^}/, "") } /^[0-9.]+$/ { cpu += $1 } /"in_msgs"/ { n += $2 } /"in_bytes"/ { bytes += $2 }
      END { print now, cpu, all - tick, n, bytes }'
}

# report BEFORE AFTER UNIT COUNT: COUNT may be "seconds".
report() {
  echo "$1 $2" | awk -v unit="$3" -v count="$4" '{
    if (count == "seconds") count = $6 - $1
    printf "  took %.1f s; for each %s: NATS %.2f ms of CPU, the zone off its tick %.2f ms, ",
           $6 - $1, unit, 1000 * ($7 - $2) / count, 1000 * ($8 - $3) / count
    printf "%.1f messages, %.0f bytes\n", ($9 - $4) / count, ($10 - $5) / count }'
}

start_nats
start_instance first
first=$pid

echo "importing $accounts accounts into $nodes nodes"
before=$(sample "$first")
import_accounts
report "$before" "$(sample "$first")" account "$accounts"

echo "an empty zone"
before=$(sample "$first")
sleep 10
report "$before" "$(sample "$first")" second seconds

echo "$players logins"
before=$(sample "$first")
start_bots bots "$players"
bots=${children[-1]}
report "$before" "$(sample "$first")" login "$players"

echo "$players players who move"
before=$(sample "$first")
sleep "$seconds"
report "$before" "$(sample "$first")" second seconds
for ((node = 0; node < nodes; node++)); do
  awk '/VmHWM/ { printf "  a node: %.0f MiB of memory at most, ", $2 / 1024 }' \
    "/proc/${children[node]}/status"
  echo "$(du -sm "$scratch/nats-$node" | cut -f1) MiB on disk"
done

echo "draining them"
start_instance second
second=$pid
before=$(sample "$second")
kill "$first" && wait "$first"
report "$before" "$(sample "$second")" transfer "$players"
grep -h "warn" "$scratch/first.log" || true
kill -0 "$bots" || { cat "$scratch/bots.log" >&2 && exit 1; }

echo "the first login after a crash, with the lease of 5 s"
start_instance third
sleep 25 # For a journal of nearly its full length.
kill -9 "$second" "$bots"
wait "$second" "$bots" 2>/dev/null || true
before=$(sample "$pid")
start_bots returning 1
report "$before" "$(sample "$pid")" login 1
grep -ho "recovering [0-9]* records" "$scratch/third.log"
echo "load average: $(cut -d' ' -f1 /proc/loadavg) on $(nproc) cores"
