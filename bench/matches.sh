#!/usr/bin/env bash
# Many arena matches at once, with real processes on loopback: what the server spends, whether it
# keeps time, and what one more player sees. Linux only.
#
#   bench/matches.sh [MATCHES (100)] [BOTS IN EACH (8)] [SECONDS (30)] [WORKLOAD (crowd)]
#
# FRESHET_BIN is the folder of the programs (build/bin).
set -euo pipefail
export LC_ALL=C

readonly matches=${1:-100} group=${2:-8} seconds=${3:-30} workload=${4:-crowd}
readonly bin=${FRESHET_BIN:-$(dirname "$0")/../build/bin}
readonly WARM_UP_SECONDS=3

# shellcheck source=bench/programs.sh
source "$(dirname "$0")/programs.sh"

# A line for each record that a player of the first match applies: when, and the server's tick.
observe() {
  local line
  sleep "$seconds" | "$bin/freshet-client" "$1" --headless --join '{"match":"m1"}' |
    while read -r line; do
      if [[ $line =~ \"event\":\"(enter|update)\".*\"tick\":([0-9]+) ]]; then
        echo "$EPOCHREALTIME ${BASH_REMATCH[2]}"
      fi
    done
}

# A server that falls behind makes its ticks up, so the proof of keeping time is their lateness.
summarize() {
  awk 'NR == 1 { from = $1; first = $2 } { to = $1; last = $2 }
       END { printf "ticks a second:          %.2f\n", (last - first) / (to - from)
             printf "records a second seen:   %.1f\n", NR / (to - from) }' "$1"
  awk '{ printf "%.4f\n", $1 - $2 / 60 }' "$1" | sort -n |
    awk '{ at[NR] = $1 } function ms(share) { return 1000 * (at[int(NR * share)] - at[1]) }
         END { printf "later than the earliest: p50 %.0f ms, p99 %.0f ms, max %.0f ms\n",
                      ms(0.5), ms(0.99), ms(1) }'
}

start_logged server "listening on" "$bin/freshet-arena" --listen 127.0.0.1:0 --match-size $((group + 1))
address=$(grep -om1 '127\.0\.0\.1:[0-9]*' "$scratch/server.log")
start_logged bots "bots are playing" "$bin/freshet-bench" bots --server "$address" \
  --count $((matches * group)) --group "$group" --join '{"match":"m#"}' --workload "$workload"
sleep "$WARM_UP_SECONDS"

before="$EPOCHREALTIME $(cpu_seconds "${children[0]}") $(cpu_seconds "${children[1]}")"
observe "$address" >"$scratch/records"
after="$EPOCHREALTIME $(cpu_seconds "${children[0]}") $(cpu_seconds "${children[1]}")"

echo "$matches matches of $group bots, workload $workload, for $seconds s"
echo "$before $after" | awk '{ printf "CPU seconds a second:    server %.2f, bots %.2f\n",
                                      ($5 - $2) / ($4 - $1), ($6 - $3) / ($4 - $1) }'
awk '/VmHWM/ { printf "server memory at most:   %.1f MiB\n", $2 / 1024 }' "/proc/${children[0]}/status"
summarize "$scratch/records"
echo "load average:            $(cut -d' ' -f1 /proc/loadavg) on $(nproc) cores"
