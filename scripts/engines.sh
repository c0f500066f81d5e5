# shellcheck shell=bash
# What engines load. Each part has a function test_PART, which fetches its own tools.

readonly ENGINE_PARTS=(library csharp godot)

test_library() {
  require_packages binutils openssl
  run_node_tests tests/engines/library.test.js
}

engines() {
  local part parts=("${ENGINE_PARTS[@]}")
  (($# == 0)) || parts=("$@")
  for part in "${parts[@]}"; do
    [[ " ${ENGINE_PARTS[*]} " == *" $part "* ]] ||
      { say "the parts are: ${ENGINE_PARTS[*]}" && exit 2; }
  done
  require_packages chromium git
  require_node_modules
  build
  build_standalone
  for part in "${parts[@]}"; do "test_$part"; done
}
