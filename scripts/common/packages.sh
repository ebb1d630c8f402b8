# shellcheck shell=bash disable=SC2154 # scripts/common.sh sets $root
# Installing what is missing, from Debian's packages.

# Asks for the thing itself, so that a copy from outside apt counts too.
is_installed() {
    local cc
    read -ra cc <<<"${compiler:-${CC:-cc}}" # such as "ccache gcc"
    case $1 in
    gcc) "${cc[@]}" --version ;;
    libc6-dev) "${cc[@]}" -E -x c - <<<'#include <stdio.h>' ;;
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
    libhttp-parser-dev) "${cc[@]}" -E -x c - <<<'#include <http_parser.h>' ;;
    liblua5.4-dev) pkg-config --exists lua5.4 || pkg-config --exists 'lua >= 5.4' ;;
    libsodium-dev) pkg-config --exists libsodium ;;
    libuv1-dev) pkg-config --exists libuv ;;
    libwslay-dev) "${cc[@]}" -E -x c - <<<'#include <wslay/wslay.h>' ;;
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
