# shellcheck shell=bash
# The client for Windows: cross-built with MinGW, and tested under Wine against a Linux server.

readonly MINGW=x86_64-w64-mingw32
readonly WINDOWS_OPENSSL=$PWD/build/windows/openssl

# Only what TLS 1.3 and certificates need. It reads no configuration and loads no module, since any
# user of a Windows machine could put one where it looks.
readonly OPENSSL_OPTIONS=(no-{shared,module,dso,engine,autoload-config,legacy,tests,sock,dgram}
  no-ui-console
  no-{comp,cms,cmp,ct,ts,ocsp,srp,srtp,psk,dtls,ssl3,tls1,tls1_1,nextprotoneg,ec2m,dsa,async}
  no-{aria,bf,blake2,camellia,cast,des,idea,md4,mdc2,ocb,rc2,rc4,rmd160,scrypt,seed,siphash,siv}
  no-{sm2,sm3,sm4,whirlpool})

build_windows_openssl() {
  [[ ! -e $WINDOWS_OPENSSL/built ]] || return 0
  require_packages make perl
  require_sources openssl
  say "building OpenSSL for Windows, which takes a few minutes once"
  mkdir -p "$WINDOWS_OPENSSL"
  (
    cd "$WINDOWS_OPENSSL" &&
      perl "$SOURCES/openssl/Configure" mingw64 --cross-compile-prefix=$MINGW- -O1 \
        "${OPENSSL_OPTIONS[@]}" &&
      make -j "$(nproc)" build_libs &&
      cp -r "$SOURCES/openssl/include/openssl" include/ && touch built
  ) >"$WINDOWS_OPENSSL.log" 2>&1 || { tail -n 40 "$WINDOWS_OPENSSL.log" >&2 && exit 1; }
}

# Leaves freshet-client.exe and freshet-client.dll in build/windows/bin/.
build_windows() {
  require_packages cmake ninja-build libssl-dev gcc-mingw-w64-x86-64-win32
  build_windows_openssl
  build_standalone_in build/windows --toolchain cmake/mingw.cmake -DFRESHET_WERROR=ON \
    -DOPENSSL_ROOT_DIR="$WINDOWS_OPENSSL"
  write_notices build/windows libssl-dev mingw-w64-common
}

# clang-tidy sees this code only when it is told the target.
lint_windows() {
  tracked '*_windows.c' |
    xargs -0 clang-tidy -p build/windows --quiet --extra-arg=--target=$MINGW 2>&1 |
    { grep -v 'warnings\? generated' || true; }
}

test_windows() {
  require_packages wine wine64 chromium clang clang-format clang-tidy git openssl
  require_node_modules
  build_windows
  build
  tracked '*_windows.c' | xargs -0 clang-format --dry-run --Werror
  cmake --build build/windows --target windows_fixtures
  lint_windows
  run_node_tests tests/windows/*.test.js
}
