# shellcheck shell=bash
# What the scripts share: installing what is missing, and the ways in which the project is built.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    echo "${0##*/}: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

# Asks for the thing itself, so that a copy from outside apt counts too.
is_installed() {
    case $1 in
    gcc) command -v "${compiler:-${CC:-cc}}" ;;
    libc6-dev) "${compiler:-${CC:-cc}}" -E -x c - <<<'#include <stdio.h>' ;;
    gcc-aarch64-linux-gnu) command -v aarch64-linux-gnu-gcc ;;
    libc6-dev-arm64-cross) [[ -f /usr/aarch64-linux-gnu/include/stdio.h ]] ;;
    bash-completion) [[ -f /usr/share/bash-completion/bash_completion ]] ;;
    groff-base) command -v groff ;;
    ninja-build) command -v ninja ;;
    qemu-user) command -v qemu-aarch64 ;;
    xz-utils) command -v xz ;;
    nodejs) command -v node ;;
    libcjson-dev) pkg-config --exists libcjson ;;
    libclang-rt-dev) [[ -f $(clang -print-file-name="libclang_rt.fuzzer-$(uname -m).a") ]] ;;
    libcriterion-dev) pkg-config --exists criterion ;;
    libhttp-parser-dev) "${compiler:-${CC:-cc}}" -E -x c - <<<'#include <http_parser.h>' ;;
    liblua5.4-dev) pkg-config --exists lua5.4 || pkg-config --exists 'lua >= 5.4' ;;
    libsodium-dev) pkg-config --exists libsodium ;;
    libuv1-dev) pkg-config --exists libuv ;;
    libwslay-dev) "${compiler:-${CC:-cc}}" -E -x c - <<<'#include <wslay/wslay.h>' ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    libzstd-dev) pkg-config --exists libzstd ;;
    locales) [[ -d /usr/share/i18n/locales ]] || ! command -v apt-get ;; # elsewhere, a test is skipped without it
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

# Takes Debian's names for packages.
require() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    is_installed apt-get || fail "install what Debian calls ${missing[*]}, then try again"
    if ((EUID != 0)); then
        is_installed sudo || fail "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${missing[*]}"
    "${apt[@]}" update >&2 || say "trying with the package lists at hand"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 || fail "could not install ${missing[*]}"
}

# Puts a program on the PATH by only unpacking Debian's package, since installing that would start a server.
require_unpacked() {
    local program=$1 package=$2 tools=$root/build-$1
    PATH=$PATH:$tools/usr/bin:$tools/usr/sbin
    ! is_installed "$program" || return 0
    is_installed apt-get || fail "install $program, which Debian has in $package"
    apt-cache show "$package" >/dev/null 2>&1 || apt-get -qq update >&2 || fail "run apt-get update, then try again"
    mkdir -p "$tools"
    (cd "$tools" && apt-get -qq download "$package" && dpkg-deb --extract ./*.deb . && rm ./*.deb) >&2
}

# Makes a Debian 12 with nothing but apt, from this system's sources, as a folder or a .tar. It needs root. Its mounts are
# in a namespace of their own, so none can be left behind.
make_bare_debian() {
    local sources=/etc/apt/sources.list.d/debian.sources
    [[ -f $sources ]] || sources=/etc/apt/sources.list
    require mmdebstrap
    nice unshare --mount mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
        --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date)" bookworm "$1" "$sources"
}

# What a build needs, and any further packages.
require_build_packages() {
    require gcc libc6-dev meson ninja-build pkg-config libcjson-dev liblua5.4-dev libuv1-dev libxxhash-dev \
        libhttp-parser-dev libsodium-dev libwslay-dev libzstd-dev "$@"
}

# What the clients, examples and checks import, at the versions in the lock file.
require_node_packages() {
    require nodejs npm
    [[ $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] ||
        npm ci --prefix "$root" --no-audit --no-fund >&2
}

require_chromium() {
    if [[ -z ${CHROMIUM:-} ]]; then
        require chromium
        CHROMIUM=$(command -v chromium)
    fi
    export CHROMIUM
}

# Runs esbuild from the root, where `worldd-client` stands for the library's source.
bundle() {
    require_node_packages
    (cd "$root" && node_modules/.bin/esbuild --bundle --format=esm --target=es2022 --log-level=warning "$@")
}

# Runs TypeScript tests from the root, against the program that WORLDD names, or else the gcc build.
run_node_tests() {
    local out=$root/build-web/${0##*/}
    if [[ -z ${WORLDD:-} ]]; then
        configure gcc
        compile worldd
    fi
    rm -rf "$out"
    bundle "$@" --platform=node --packages=external --sourcemap --entry-names='[name]' --outdir="$out"
    (cd "$root" && WORLDD=${WORLDD:-$build/worldd} node --enable-source-maps --test --test-reporter=spec "$out"/*.js)
}

# The benchmarks' peers, from conda-forge. PEERS may name a prefix that has them already.
peers=${PEERS:-$root/build-peers}
# shellcheck disable=SC2034 # for bench/run and scripts/lint
bench_flags=(-std=c++17 -DNDEBUG -Wall -Wextra -Werror -Wno-missing-field-initializers -isystem "$peers/include"
    -I"$root/core/include" -I"$root/protocol/include" -I"$root/replays/include")
read -ra lua_flags <<<"$(pkg-config --cflags lua5.4 2>/dev/null | sed 's/-I/-isystem /g' || true)"
bench_flags+=("${lua_flags[@]}")
# Jolt's headers must be read as its library was built.
bench_flags+=(-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM)

require_peers() {
    [[ ! -d $peers/include/entt || ! -d $peers/include/Jolt ]] || return 0
    is_installed micromamba || fail "the peers come from conda-forge: install micromamba, or set PEERS to a prefix with EnTT and Jolt"
    say "installing the peers in $peers"
    micromamba create --yes --quiet --prefix "$peers" --override-channels --channel conda-forge entt=3.16 jolt-physics=5.5 >&2
}

# Sets up one variant of the build, unless that is done, and leaves its folder in $build.
configure() {
    local compiler=${CC:-cc} packages=(libcriterion-dev locales) options=(-Dwerror=true -Dtests=enabled) output
    build=$root/build-$1
    case $1 in
    default)
        build=$root/build packages=() options=()
        ;;
    gcc)
        compiler=gcc options+=(--prefix "$build/prefix" --libdir lib)
        ;;
    clang)
        compiler=clang packages+=(clang) options+=(-Dbuildtype=debug)
        ;;
    sanitizers)
        # gcc's "undefined" leaves out casts of floats that are out of range. Going on after a finding would
        # leave paths with null pointers in the code, which gcc then warns of.
        compiler=gcc options+=(-Doptimization=1 "-Db_sanitize=address,undefined")
        options+=("-Dc_args=-g1 -fsanitize=float-cast-overflow -fno-sanitize-recover=all")
        options+=(-Dc_link_args=-fsanitize=float-cast-overflow)
        ;;
    fuzz)
        # For scripts/soak fuzz.
        compiler=clang packages=(clang) options=(-Dwerror=true -Dtests=disabled -Doptimization=1 -Db_lundef=false)
        options+=("-Db_sanitize=address,undefined")
        options+=("-Dc_args=-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all")
        ;;
    threads)
        # The program alone, for scripts/check-threads.
        compiler=gcc packages=() options=(-Dwerror=true -Dtests=disabled -Doptimization=1 -Dc_args=-g1 -Db_sanitize=thread)
        ;;
    *)
        fail "no variant is called \"$1\"; there are default, gcc, clang, sanitizers, fuzz and threads"
        ;;
    esac
    require_build_packages ${packages[@]+"${packages[@]}"}
    if [[ ! -f $build/build.ninja ]]; then
        output=$(CC=$compiler meson setup ${options[@]+"${options[@]}"} "$build" "$root" 2>&1) || fail "$output"
    fi
}

# Builds targets in $build. A log gets the compiler's messages without a line for each file.
compile() {
    if [[ -t 2 ]]; then
        ninja -C "$build" "$@" >&2
    else
        ninja -C "$build" "$@" | sed -E '/^(\[[0-9]+\/[0-9]+\]|ninja: (Entering|no work))/d' >&2
    fi
}
