# shellcheck shell=bash
# ./dev fuzz, and the brief run of it in ./dev test.

readonly FUZZ_PACKAGES=(clang libclang-rt-dev)
readonly FUZZ_BUILD=build/fuzz

# It yields to the tests, which ./dev test runs meanwhile.
build_fuzzers() {
  require_packages "${BUILD_PACKAGES[@]}" "${FUZZ_PACKAGES[@]}"
  CC=clang configure $FUZZ_BUILD -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O1 -gline-tables-only' \
    -DFRESHET_FUZZ=ON -DFRESHET_WINDOW=OFF -DFRESHET_BENCH=OFF -DFRESHET_INSTALL=OFF
  nice -n 15 cmake --build $FUZZ_BUILD --target fuzzers
}

# Takes a target, a folder for the inputs that it finds, and flags for libFuzzer.
run_fuzzer() {
  local target=$1 found=$2/$1 log=$FUZZ_BUILD/$1.log
  shift 2
  mkdir -p "$found"
  if UBSAN_OPTIONS=print_stacktrace=1 "$FUZZ_BUILD/bin/${target}_fuzz" "$@" -timeout=20 \
    -max_len=4096 -artifact_prefix="$FUZZ_BUILD/$target-" "$found" "tests/fuzz/seeds/$target" \
    2>"$log"; then
    awk -v target="$target" '$2 == "DONE" {
      printf "%-10s clean after %d runs, which reached %d edges\n", target, substr($1, 2), $4 }' "$log"
  else
    grep -v '^#[0-9]' "$log" | tail -n 60 >&2
    say "the fuzz target '$target' failed; its log is $log"
    return 1
  fi
}

run_fuzzers() {
  local seeds job jobs=() status=0
  for seeds in tests/fuzz/seeds/*; do
    run_fuzzer "${seeds##*/}" "$@" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || status=1
  done
  return $status
}

# It starts from the seeds alone, so that every machine tries the same inputs.
fuzz_briefly() {
  rm -rf $FUZZ_BUILD/brief
  run_fuzzers $FUZZ_BUILD/brief -seed=1 -runs=2000
}

fuzz() {
  local seconds=${1:-60}
  if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    say "fuzz takes a number of seconds, not '$seconds'"
    exit 2
  fi
  build_fuzzers
  run_fuzzers $FUZZ_BUILD/corpus -max_total_time="$seconds"
}
