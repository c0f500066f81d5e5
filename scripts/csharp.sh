# shellcheck shell=bash
# The C# binding: its packages, and its tests on .NET and Mono.

readonly CSHARP=$PWD/build/csharp

# Debian has no .NET, and conda-forge does. Further arguments are for micromamba.
install_from_conda_forge() {
  local prefix=$1 package=$2
  shift 2
  command -v micromamba >/dev/null ||
    { say "please install micromamba, which fetches $package" && exit 1; }
  say "installing $package into $prefix/"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" \
    "$package"
}

require_dotnet() {
  local prefix=$PWD/build/tools/dotnet
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0
  # Or compilers would stay in the background for minutes.
  export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
  [[ $(dotnet --version 2>/dev/null) != 8.* ]] || return 0
  [[ -x $prefix/lib/dotnet/dotnet ]] || install_from_conda_forge "$prefix" dotnet-sdk=8
  export DOTNET_ROOT=$prefix/lib/dotnet PATH=$prefix/lib/dotnet:$PATH
}

pack_for_unity() {
  local version=$1 package=$CSHARP/org.freshet.client
  rm -rf "$package" && mkdir -p "$package/Runtime/Plugins/x86_64"
  sed "s/@VERSION@/$version/" engines/csharp/unity-package.json.in >"$package/package.json"
  cp "$CSHARP"/artifacts/bin/Freshet/release/Freshet.{dll,xml} "$package/Runtime/"
  cp build/windows/bin/freshet-client.dll build/standalone/lib/libfreshet-client.so \
    "$package/Runtime/Plugins/x86_64/"
  cp docs/csharp.md "$package/README.md"
  cp LICENSE "$package/LICENSE.md"
  cp build/windows/NOTICES.txt "$package/Third Party Notices.md"
}

# Leaves Freshet.VERSION.nupkg and org.freshet.client/ in build/csharp/.
pack_csharp() {
  require_packages nodejs
  require_dotnet
  build_standalone
  build_windows
  mkdir -p "$CSHARP"
  node engines/csharp/generate.js >"$CSHARP/Native.g.cs"
  local version
  version=$(sed -n 's/.* Version = "\(.*\)";/\1/p' "$CSHARP/Native.g.cs")
  export Version=$version
  dotnet pack engines/csharp --verbosity quiet --output "$CSHARP"
  pack_for_unity "$version"
}

# Without its JIT, Mono needs its own libraries compiled too.
compile_mono_ahead_of_time() {
  local folder=build/tools/mono-aot
  [[ ! -e $folder/compiled ]] || return 0
  mkdir -p $folder
  cp -L /usr/lib/mono/4.5/{mscorlib,System,System.Core,Facades/netstandard}.dll $folder
  (cd $folder && MONO_PATH=. mono --aot=full ./*.dll >log && touch compiled)
}

test_csharp() {
  require_packages mono-devel binutils wine wine64
  local for_windows=$PWD/build/tools/dotnet-windows
  [[ -e $for_windows/dotnet/dotnet.exe ]] ||
    install_from_conda_forge "$for_windows" dotnet-runtime=8 --platform win-64 --no-deps
  pack_csharp
  # The analysers run in each build, and their warnings are errors.
  dotnet build tests/engines/csharp --verbosity quiet --configuration Release
  local folder
  for folder in engines/csharp tests/engines; do
    dotnet format whitespace $folder --folder --verify-no-changes
  done
  compile_mono_ahead_of_time
  run_node_tests tests/engines/csharp.test.js
}
