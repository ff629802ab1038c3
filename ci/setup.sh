#!/usr/bin/env bash
# Installs whatever is missing, and nothing else. With --tests, also what the tests need;
# with --unit-tests, only their Python packages.
set -euo pipefail
cd "$(dirname "$0")/.."

for_tests=false
[ "${1:-}" = --tests ] && for_tests=true

have() { command -v "$1" >/dev/null; }
compiles() { echo '#include <stdio.h>
int main(void) { return 0; }' | "$@" -x c - -o /dev/null 2>/dev/null; }
has_postgresql() { have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }
has_libcpucycles() { compgen -G '/usr/lib/*/libcpucycles.so.1' >/dev/null; }
apt_offers() { apt-cache show "$1" >/dev/null 2>&1; }

find_python() {
    for python in python3 python3.1{4,3,2,1}; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

missing_packages() {
    find_python >/dev/null || echo python3 python3-venv
    compiles gcc || echo gcc libc6-dev
    compiles g++ || echo g++
    have make || echo make
    have cmake || echo cmake
    have ninja || echo ninja-build
    have meson || echo meson
    have bwrap || echo bubblewrap
    have valgrind || [ "$(uname -m)" != x86_64 ] || echo valgrind
    compiles arm-none-eabi-gcc --specs=nosys.specs || echo gcc-arm-none-eabi libnewlib-arm-none-eabi
    have openocd || echo openocd
    if $for_tests; then
        have chromium || have chromium-browser || echo chromium
        have gdb-multiarch || echo gdb-multiarch
        have clangd || echo clangd
        have git || echo git
        have cargo || echo cargo
        compiles gcc -include gmp.h -include openssl/rand.h || echo libgmp-dev libssl-dev
        compiles clang -fsanitize=address || echo clang libclang-rt-dev
        has_postgresql || echo postgresql
    fi
}

install_packages() {
    local packages
    mapfile -t packages < <(missing_packages | tr ' ' '\n')
    [ ${#packages[@]} -gt 0 ] || return 0
    if ! have apt-get || { [ "$(id -u)" != 0 ] && ! have sudo; }; then
        echo "pqrig needs Python 3.11 or later, and these, by their Debian names: ${packages[*]}" >&2
        echo "Install them, then run this again." >&2
        # Whatever can work without them still should; `pqrig doctor` shows what that is.
        find_python >/dev/null && compiles gcc && ! $for_tests && return 0
        exit 3
    fi
    echo "Installing with apt: ${packages[*]} (and libcpucycles1, where it is packaged)"
    # A third party's source may fail without harm; if it matters, the next command says so.
    as_root apt-get update -qq || true
    if ! has_libcpucycles && apt_offers libcpucycles1; then packages+=(libcpucycles1); fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

# The stamp records what was installed, so that a changed lock or a moved checkout installs again.
install_python() {
    local lock=$1 stamp=.venv/${1##*/}.stamp wanted python
    wanted=$({ pwd && cat "$lock" pyproject.toml; } | cksum)
    [ -x .venv/bin/python ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    python=$(find_python) || { echo "pqrig needs Python 3.11 or later, with venv." >&2 && exit 3; }
    echo "Installing $lock into .venv"
    .venv/bin/python -m pip --version >/dev/null 2>&1 || "$python" -m venv --clear .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -r "$lock" -e .
    echo "$wanted" >"$stamp"
}

if [ "${1:-}" = --unit-tests ]; then
    install_python ci/requirements.txt
    install_python ci/requirements-dev.txt
    exit
fi

install_packages
install_python ci/requirements.txt
if $for_tests; then
    install_python ci/requirements-dev.txt
    # The type checker cannot follow setuptools' package-dir, by which tools/ imports pqrig.
    mkdir -p .venv/types/pqrig && ln -sf ../../../{core,db,runner,schemes} .venv/types/pqrig
    has_libcpucycles || ci/unpack-libcpucycles.sh .venv/libcpucycles
fi
