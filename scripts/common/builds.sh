# shellcheck shell=bash disable=SC2154 # scripts/common.sh sets $root
# The ways in which the project is built.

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
