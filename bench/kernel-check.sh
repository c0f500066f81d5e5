#!/usr/bin/env bash
# Checks the link simulator against the kernel: one row of the benchmark runs through a real token
# bucket and real random loss, and must come within 20% of the same row in virtual time.
#
#   near namespace                                far namespace
#   server, bots  ==== tbf and nftables loss ==== relay, which adds
#   observer      ------------ clean ------------ the delay only
#
# Usage: bench/kernel-check.sh [PATH TO freshet-bench] [SECONDS]
set -euo pipefail

readonly BENCH=${1:-$(dirname "$0")/../build/bin/freshet-bench} DURATION_S=${2:-60}
readonly RATE_KBIT=64 LOSS_PERCENT=5 RTT_MS=100 QUEUE_BYTES=262144
readonly NEAR=freshet-near-$$ FAR=freshet-far-$$
readonly SHAPED=10.77.1 CLEAN=10.77.2 PORT=48888

# The simulator counts a datagram from its IP header, so Ethernet's is taken off.
readonly ETHERNET_BYTES=14
# The least that passes our largest datagram. The simulator is given the same bucket.
readonly BUCKET_BYTES=1260

namespaces=()
children=()
results=

fail() {
  printf 'kernel-check: %s\n' "$*" >&2
  exit 1
}

clean_up() {
  ((${#children[@]} == 0)) || kill "${children[@]}" 2>/dev/null || true
  wait
  for namespace in "${namespaces[@]}"; do ip netns delete "$namespace"; done
  [[ -z $results ]] || rm -f "$results"
}

check_requirements() {
  ((EUID == 0)) || fail "needs root, to make network namespaces"
  for tool in ip tc nft; do
    command -v "$tool" >/dev/null || fail "needs $tool (Debian's iproute2 and nftables)"
  done
  [[ -x $BENCH ]] || fail "cannot run $BENCH; build it with ./dev build"
}

add_namespace() {
  ip netns add "$1"
  namespaces+=("$1")
  ip -n "$1" link set lo up
}

add_cable() {
  local device=$1 network=$2
  ip -n "$NEAR" link add "$device" type veth peer name "$device" netns "$FAR"
  ip -n "$NEAR" address add "$network.1/24" dev "$device"
  ip -n "$FAR" address add "$network.2/24" dev "$device"
  ip -n "$NEAR" link set "$device" up
  ip -n "$FAR" link set "$device" up
}

# Loss is on the input hook: after the rate, as in the simulator, and unseen by the sender.
shape() {
  tc -n "$1" qdisc add dev shaped root stab overhead "-$ETHERNET_BYTES" linklayer ethernet \
    tbf rate "${RATE_KBIT}kbit" burst "$BUCKET_BYTES" limit "$QUEUE_BYTES"
  ip netns exec "$1" nft -f - <<END
table ip loss {
  chain input {
    type filter hook input priority 0
    iifname "shaped" numgen random mod 100 < $LOSS_PERCENT counter drop
  }
}
END
}

# In the background, because bash puts off its traps while a foreground command runs.
start_in() {
  ip netns exec "$1" "$BENCH" "${@:2}" &
  children+=($!)
}

measure() {
  results=$(mktemp)
  start_in "$FAR" link --listen "$CLEAN.2:$PORT" --to "$SHAPED.1:$PORT" --rtt "$RTT_MS" \
    --seconds $((DURATION_S + 60)) --log-level warn
  start_in "$NEAR" run --realtime --listen "$SHAPED.1:$PORT" --via "$CLEAN.2:$PORT" \
    --workload steer --rate "$RATE_KBIT" --loss "$LOSS_PERCENT" --rtt "$RTT_MS" \
    --bucket "$BUCKET_BYTES" --seconds "$DURATION_S" >"$results"
  wait $! || fail "the benchmark failed"
  unset 'children[-1]'
}

report() {
  local sent dropped row
  sent=$(tc -n "$NEAR" -s qdisc show dev shaped | grep -o '[0-9]* pkt')
  dropped=$(ip netns exec "$FAR" nft list table ip loss | grep -o 'packets [0-9]*')
  row=$(sed -n '/^Real time against virtual time/{n;n;p}' "$results")
  [[ -n $row ]] || fail "the benchmark printed no comparison"

  echo "steer at $RATE_KBIT kbit/s, $LOSS_PERCENT% loss and $RTT_MS ms, for $DURATION_S s"
  echo "Going down, tbf passed ${sent% pkt} packets and nftables dropped ${dropped#packets }."
  local -a cells
  read -ra cells <<<"$row"
  printf '%-22s %8s %10s %7s %7s\n' \
    '' kernel simulator change 'in 20%' \
    'p99 update delay, ms' "${cells[@]:2:4}" \
    'delivered, kbit/s' "${cells[@]:6:4}"
  [[ $row != *MISSED* ]] || fail "the kernel and the simulator differ by more than 20%"
}

check_requirements
trap clean_up EXIT
trap 'exit 1' INT TERM HUP
add_namespace "$NEAR"
add_namespace "$FAR"
add_cable shaped "$SHAPED"
add_cable clean "$CLEAN"
shape "$NEAR"
shape "$FAR"
measure
report
