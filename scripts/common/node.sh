# shellcheck shell=bash disable=SC2154 # scripts/common.sh sets $root
# Installing, bundling and testing the TypeScript.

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
