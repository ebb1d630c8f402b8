# shellcheck shell=bash
# What every script begins with.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    echo "${0##*/}: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

# shellcheck source=scripts/common/packages.sh
source "$root/scripts/common/packages.sh"
# shellcheck source=scripts/common/builds.sh
source "$root/scripts/common/builds.sh"
# shellcheck source=scripts/common/node.sh
source "$root/scripts/common/node.sh"
