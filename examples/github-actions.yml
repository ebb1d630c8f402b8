# Checks a game's determinism on every push. Copy it to .github/workflows/.
#
# It expects worldd as a submodule in worldd/, the game's code in game.c, and levels/NAME.json with levels/NAME.hashes.

name: determinism

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Build worldd
        run: |
          sudo apt-get update
          sudo apt-get install -y meson ninja-build pkg-config libcjson-dev liblua5.4-dev libuv1-dev libxxhash-dev libzstd-dev
          meson setup worldd/build worldd -Dtests=disabled -Dhttp=disabled -Dauth=disabled
          meson compile -C worldd/build
          sudo meson install -C worldd/build

      - name: Build the game
        run: |
          read -ra flags <<<"$(pkg-config --cflags world)"
          cc -shared -fPIC -O2 "${flags[@]}" game.c -o game.so

      - name: Hunt for nondeterminism
        run: worldd check levels/*.json --plugin game.so --strict --junit report.xml

      - name: Compare with the pinned hashes
        run: |
          for level in levels/*.json; do
            worldd run "$level" --seconds 10 --plugin game.so --expect "${level%.json}.hashes"
          done

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: determinism-${{ matrix.os }}
          path: report.xml
