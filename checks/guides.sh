# shellcheck shell=bash disable=SC2154 # scripts/common.sh sets $root
# What scripts/check-guide needs to know about each page. Each function takes the page's name, and runs in its folder.

# shellcheck disable=SC2034
guides=(README guide scripting ci debugging browser-game)

compile_c() {
    local flags
    # Without -r, read undoes the escapes that pkg-config puts in paths with spaces.
    # shellcheck disable=SC2162
    read -a flags < <(pkg-config --cflags --libs world)
    cc -Wall -Werror "$@" "${flags[@]}"
}

# Makes the files that the page assumes its reader has.
prepare() {
    case $1 in
    README)
        # A checkout in which all is built.
        ln -s "$root/scripts" "$root/examples" .
        mkdir build
        ln -s "$(command -v worldd)" build/worldd
        echo 'build worldd: phony' >build/build.ninja
        ;;
    ci)
        mkdir levels recordings
        compile_c -shared -fPIC "$root/examples/plugin/orchard.c" -o game.so
        cp "$root/examples/plugin/level.json" arena.json
        cp arena.json levels
        worldd run arena.json --plugin game.so --seconds 1 --record recordings/short.replay >/dev/null
        ;;
    debugging)
        ln -s "$root/examples" .
        echo '{"tick":1,"method":"create","params":{"key":"door"},"player":"ada","role":"admin"}' |
            worldd run examples/warehouse/level.json --inputs - --ticks 6000 --record match.replay >/dev/null
        ;;
    esac
}

# Prints a command as it is to be run, or nothing if another check has it.
adapt() {
    local command=$2
    case $1:$command in
    README:scripts/play* | README:scripts/test*) ;;                               # scripts/check-browser; .ci/run
    guide:scripts/setup* | guide:meson\ * | guide:export\ * | guide:mkdir\ *) ;; # scripts/check-install
    browser-game:npm\ install*) ;;                                                # scripts/check-library
    debugging:*)
        # A recording that spans these times of day would take a real minute to make.
        command=${command/14:04:30/1800}
        command=${command/14:05:30/5400}
        echo "${command/ENTITY/crate}"
        ;;
    *) echo "$command" ;;
    esac
}

# Checks what the page says in prose, or shows only a part of.
conclude() {
    case $1 in
    README)
        [[ $(worldd run examples/orbit.json --seconds 10) == *"\"hash\":\"$(./orbit)\""* ]] ||
            fail "the README's program and worldd reach different hashes"
        ;;
    ci)
        cat >check.c <<EOF
#include <stdio.h>
#include <world/check.h>
#include "$root/examples/plugin/orchard.c"
static bool install_game(world *w, void *context)
{
    return world_install_plugins(w, &(world_plugin){.def = &world_plugin_entry}, 1);
}
int main(int argc, char **argv)
{
#include "fragment.c"
    return 0;
}
EOF
        compile_c check.c -o check
        ./check 2>complaint || echo "it ended with status $?" >>complaint
        [[ ! -s complaint ]] || fail "the C in ci.md does not pass: $(<complaint)"
        ;;
    esac
}
