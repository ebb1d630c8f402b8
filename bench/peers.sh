# shellcheck shell=bash disable=SC2154 # scripts/common.sh sets $root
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
