# shellcheck shell=bash
# The client library as one file that holds all its dependencies, for engines and for Windows.

# Debian's source packages. Its static jansson cannot go into a shared library, and it has no static
# ENet at all.
readonly SOURCES=$PWD/build/sources
readonly SOURCE_PACKAGES=(enet jansson msgpack-c utf8proc)

# The address of the Debian archive that this machine uses, by its label.
archive_address() {
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Label: $1" | sort -u | head -n 1
}

# Runs apt-get with FOLDER/sources.list and lists of its own, and leaves the machine's alone.
private_apt() {
  local folder=$1
  shift
  mkdir -p "$folder"/{lists/partial,cache/archives/partial,none}
  apt-get -qq -o Dir::Etc::SourceList="$folder/sources.list" \
    -o Dir::Etc::SourceParts="$folder/none" \
    -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder/cache" -o Debug::NoLocking=1 \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

# Leaves the package unpacked in $SOURCES/download/, unless the suite lacks it.
fetch_source() {
  local package=$1 label=$2 suite=$3 address
  local apt=$SOURCES/apt/$suite key=/usr/share/keyrings/debian-archive-keyring.gpg
  address=$(archive_address "$label")
  [[ $address ]] || return
  mkdir -p "$apt"
  echo "deb-src [signed-by=$key] $address $suite main" >"$apt/sources.list"
  rm -rf "$SOURCES/download" && mkdir "$SOURCES/download"
  private_apt "$apt" update &&
    (cd "$SOURCES/download" && private_apt "$apt" source --only-source "$package")
}

# Unpacks each into a folder of its name under $SOURCES. A mirror may list a source that it does not
# hold, so the next suite is asked then.
require_sources() {
  local package release log=$SOURCES/fetch.log
  for package in "$@"; do
    [[ ! -d $SOURCES/$package ]] || continue
    is_debian || { say "please unpack the source of $package as $SOURCES/$package/" && exit 1; }
    require_packages dpkg-dev xz-utils
    [[ $(archive_address Debian) ]] || run_as_root apt-get update -qq
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    say "fetching the source of $package"
    mkdir -p "$SOURCES"
    {
      fetch_source "$package" Debian-Security "$release-security" ||
        fetch_source "$package" Debian "$release" || fetch_source "$package" Debian trixie
    } >"$log" 2>&1 || { cat "$log" >&2 && exit 1; }
    mv "$SOURCES"/download/*/ "$SOURCES/$package"
  done
}

# Further arguments are for CMake.
build_standalone_in() {
  local folder=$1
  shift
  require_sources "${SOURCE_PACKAGES[@]}"
  configure "$folder" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2 \
    -DFRESHET_STANDALONE="$SOURCES" -DFRESHET_SERVER=OFF -DFRESHET_GATEWAY=OFF \
    --no-warn-unused-cli -Wno-deprecated -DFRESHET_WINDOW=OFF -DFRESHET_INSTALL=OFF "$@"
  cmake --build "$folder"
}

# Whoever ships the library ships these too. Further arguments are Debian's binary packages.
write_notices() {
  local folder=$1 package
  shift
  is_debian || return 0
  {
    cat LICENSE
    for package in "${SOURCE_PACKAGES[@]}"; do
      printf '\n==== %s ====\n\n' "$package" && cat "$SOURCES/$package/debian/copyright"
    done
    for package in "$@"; do
      printf '\n==== %s ====\n\n' "$package" && cat "/usr/share/doc/$package/copyright"
    done
    printf '\n==== Apache-2.0 ====\n' && cat /usr/share/common-licenses/Apache-2.0
  } >"$folder/NOTICES.txt"
}

# Leaves build/standalone/lib/libfreshet-client.so.
build_standalone() {
  require_packages gcc libc6-dev cmake ninja-build libssl-dev
  build_standalone_in build/standalone
  write_notices build/standalone libssl-dev
}

standalone() {
  case ${1:-linux} in
    linux) build_standalone ;;
    windows) build_windows ;;
    *) say "standalone takes linux or windows, not '$1'" && exit 2 ;;
  esac
}

# Against the optimised programs in build/bin/. Node.js would pass if it found no test.
run_node_tests() {
  local log=build/node-tests.$$.log
  FRESHET_BIN=$PWD/build/bin node --test --test-reporter=spec "$@" | tee "$log"
  grep -Eq ' pass [1-9]' "$log" && grep -q ' skipped 0' "$log" && rm "$log"
}
