# shellcheck shell=bash
# Getting what ./dev needs: installed on Debian, and listed anywhere else.

say() {
  printf 'dev: %s\n' "$*" >&2
}

# Debian 12 and later. Testing and unstable have no number.
is_debian() {
  grep -qs '^ID=debian$' /etc/os-release && ! grep -Eqs '^VERSION_ID="([0-9]|1[01])"$' /etc/os-release
}

# Other systems name their packages differently, so there we look for what a package provides.
is_provided() {
  local library=${1%-dev}
  case $1 in
    gcc | libc6-dev) command -v cc ;;
    g++) command -v c++ ;;
    libclang-rt-dev) command -v clang ;;
    ninja-build | gnuplot-nox | nginx-light | groff-base) PATH=$PATH:/usr/sbin command -v "${1%-*}" ;;
    nodejs) command -v node ;;
    iproute2) PATH=$PATH:/usr/sbin command -v ip ;;
    chromium) command -v "${FRESHET_CHROMIUM:-chromium}" || command -v chromium-browser ;;
    firefox-esr) command -v "${FRESHET_FIREFOX:-firefox-esr}" || command -v firefox ;;
    binutils) command -v nm ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    locales) command -v localedef ;;
    xvfb) command -v Xvfb ;;
    libmsgpack-dev) pkg-config --exists msgpack-c || pkg-config --exists msgpack ;;
    libwebsockets-evlib-uv) pkg-config --exists libwebsockets ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libicu-dev) pkg-config --exists icu-i18n ;;
    libgnutls28-dev) pkg-config --exists gnutls ;;
    libngtcp2-crypto-gnutls-dev) pkg-config --exists libngtcp2_crypto_gnutls ;;
    libuv1-dev) pkg-config --exists libuv ;;
    libsdl2-ttf-dev) pkg-config --exists SDL2_ttf ;;
    lib*-dev) pkg-config --exists "$library" || pkg-config --exists "${library#lib}" ;;
    python3-*) /usr/bin/python3 -c "import ${1#python3-}" ;;
    fonts-*) true ;;
    *) PATH=$PATH:/usr/sbin command -v "$1" ;;
  esac >/dev/null 2>&1
}

is_installed() {
  # Debian's own Node.js would conflict with one from another source.
  if ! is_debian || [[ $1 == nodejs || $1 == npm ]]; then
    is_provided "$1"
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
  fi
}

run_as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

require_packages() {
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ! is_debian; then
    say "please install your system's equivalents of these Debian packages: ${missing[*]}"
    exit 1
  elif ((EUID == 0)); then
    say "installing ${missing[*]}"
  elif command -v sudo >/dev/null; then
    say "installing, through sudo: ${missing[*]}"
  else
    say "there is no sudo; as root, run: apt-get install ${missing[*]}"
    exit 1
  fi
  run_as_root apt-get update -qq
  run_as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# In the checkout's root, unless a folder is given.
require_node_modules() {
  local folder=${1:-.}
  require_packages nodejs npm
  [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] && return
  say "installing JavaScript packages into $folder/node_modules/"
  npm ci --prefix "$folder" --no-audit --no-fund --loglevel=error
}
