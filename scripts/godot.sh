# shellcheck shell=bash
# The Godot addon: its build for Linux and Windows, and its tests.

readonly GODOT_BUILD=$PWD/build/godot
readonly GODOT_TOOLS=$PWD/build/tools/godot

# Only Debian unstable has Godot 4. It is unpacked with all that it needs, down to its C library and
# OpenGL, and nothing is installed.
fetch_godot() {
  local apt=$GODOT_TOOLS/apt key=/usr/share/keyrings/debian-archive-keyring.gpg package
  local as_if_empty=(-o Dir::State::status="$apt/status")
  is_debian || { say "please set GODOT to the path of Godot 4.5 or later" && exit 1; }
  [[ $(archive_address Debian) ]] || run_as_root apt-get update -qq
  say "unpacking Godot from Debian unstable into $GODOT_TOOLS/"
  rm -rf "$GODOT_TOOLS" && mkdir -p "$apt" && touch "$apt/status"
  echo "deb [signed-by=$key] $(archive_address Debian) unstable main" >"$apt/sources.list"
  private_apt "$apt" "${as_if_empty[@]}" update
  private_apt "$apt" "${as_if_empty[@]}" install --yes --download-only --no-install-recommends \
    godot libgl1 libglx-mesa0
  for package in "$apt"/cache/archives/*.deb; do dpkg -x "$package" "$GODOT_TOOLS/root"; done
  rm -r "$apt"
  install scripts/unpacked-godot.sh "$GODOT_TOOLS/godot"
}

require_godot() {
  [[ ${GODOT:-} || -x $GODOT_TOOLS/godot ]] || fetch_godot
  export GODOT=${GODOT:-$GODOT_TOOLS/godot}
}

# Further arguments are for CMake.
build_extension() {
  local platform=$1 client=$2
  shift 2
  cmake -S engines/godot -B "$GODOT_BUILD/$platform" -G Ninja --log-level=WARNING \
    -DGODOT="$GODOT" -DFRESHET_CLIENT_LIBRARY="$PWD/$client" -DFRESHET_WERROR=ON "$@" >/dev/null
  cmake --build "$GODOT_BUILD/$platform"
}

# Without the editor's import, a project loads only the extensions that this file lists.
add_addon_to() {
  mkdir -p "$1/.godot"
  cp -r "$GODOT_BUILD/addons" "$1/"
  echo res://addons/freshet/freshet.gdextension >"$1/.godot/extension_list.cfg"
}

# Leaves addons/freshet/ in build/godot/, and beside it each demo with the addon in place.
pack_godot() {
  local addon=$GODOT_BUILD/addons/freshet demo
  require_godot
  build_standalone
  build_windows
  build_extension linux build/standalone/lib/libfreshet-client.so
  build_extension windows build/windows/lib/libfreshet-client.dll.a \
    --toolchain "$PWD/cmake/mingw.cmake"
  rm -rf "$addon" && mkdir -p "$addon"
  cp engines/godot/freshet.gdextension build/windows/NOTICES.txt \
    "$GODOT_BUILD/linux/libfreshet-godot.so" build/standalone/lib/libfreshet-client.so \
    "$GODOT_BUILD/windows/freshet-godot.dll" build/windows/bin/freshet-client.dll "$addon/"
  cp docs/godot.md "$addon/README.md"
  for demo in nanommo summit; do
    rm -rf "${GODOT_BUILD:?}/$demo" && cp -r "engines/godot/demos/$demo" "$GODOT_BUILD/"
    add_addon_to "$GODOT_BUILD/$demo"
  done
}

test_godot() {
  require_packages binutils clang-tidy xvfb wine wine64
  pack_godot
  tracked 'engines/godot/*.c' |
    xargs -0 -n 3 -P "$(nproc)" clang-tidy -p "$GODOT_BUILD/linux" --quiet \
      --header-filter=/engines/godot/ 2>&1 | { grep -v 'warnings\? generated' || true; }
  run_node_tests tests/engines/godot.test.js
}
