# Configures a copy of src, and packs what pqrig needs to know of it into out/survey.tar.
# Usage: survey.sh SYSTEM FOLDER [OPTION]...
# WORK is a folder to make. CROSS is the prefix of a cross compiler, and TUNING its flags.
set -u
system=$1 folder=$2 out=$PWD/out
shift 2
root=$WORK/project build=$WORK/project/pqrig-build answer=$WORK/answer
sources='\.(c|cc|cpp|cxx|h|hh|hpp|inc|i|ipp|s|S)'

mkdir -p "$answer" "$WORK/bin" && cp -RL src/. "$root" && cd "$root" || exit
export HOME="$WORK" TMPDIR="$WORK"
# With one date for all, make regenerates only what is missing, and find can tell what is new.
touch -t 200001010000 "$WORK/copied"
# A dry run enters only the folders for which a recipe says $(MAKE).
find . -type f \( -iname '*makefile*' -o -name '*.mk' -o -name '*.mak' \) -exec sed -i -E \
    '/^\t/ s/([[:space:]@+;&(]|^\t-)g?make([[:space:];)]|$)/\1$(MAKE)\2/g' {} +
find . -type f -exec touch -r "$WORK/copied" {} +
cd "$folder" || exit

generate_with_ninja() {
    ninja -C "$build" -t targets all | sed -nE "/: phony$/d; s/^(.*$sources): .*/\1/p" |
        xargs -r -d '\n' ninja -C "$build" -j 2 -k 0
}

ask_cmake() {
    mkdir -p "$build/.cmake/api/v1/query" && touch "$build/.cmake/api/v1/query/codemodel-v2"
    if [ "$CROSS" ]; then
        export CC="${CROSS}gcc" CXX="${CROSS}g++" ASM="${CROSS}gcc" LDFLAGS=--specs=nosys.specs
        export CFLAGS="$TUNING" CXXFLAGS="$TUNING" ASMFLAGS="$TUNING"
        set -- -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_SYSTEM_PROCESSOR=armv7e-m \
            -DCMAKE_CXX_COMPILER_WORKS=ON "$@"
    fi
    cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@" || return
    mv "$build/.cmake/api/v1/reply" "$answer/reply"
    generate_with_ninja
}

ask_meson() {
    if [ "$CROSS" ]; then
        tuning=$(printf "'%s', " $TUNING --specs=nosys.specs)
        printf '%s\n' '[binaries]' "c = ['${CROSS}gcc', $tuning]" "cpp = ['${CROSS}g++', $tuning]" \
            "ar = '${CROSS}ar'" '[host_machine]' "system = 'none'" "cpu_family = 'arm'" \
            "cpu = 'cortex-m4'" "endian = 'little'" >"$WORK/cross.ini"
        set -- --cross-file "$WORK/cross.ini" -Db_staticpic=false -Ddefault_library=static "$@"
    fi
    meson setup "$build" --buildtype=release --wrap-mode=nodownload "$@" || return
    ninja -C "$build" -t commands | sed "s|^|cd '$build' \&\& |" \
        >"$answer/commands"
    generate_with_ninja
}

ask_make() {
    # A program that generates sources must be the host's, even for another processor.
    make --dry-run --keep-going --trace "$@" 2>/dev/null |
        sed -nE "s/^[^ ]+ (update )?target '([^']*$sources)'.*/\2/p" | sort -u |
        xargs -r -d '\n' make --keep-going $(printf '%s\n' "$@" | grep -E '^[^ ]*=[^ ]*$')
    if [ "$CROSS" ]; then
        printf '#!/bin/sh\n/usr/bin/env -i uname "$@" | sed s/x86_64/armv7em/g\n' >"$WORK/bin/uname"
        chmod +x "$WORK/bin/uname"
        PATH=$WORK/bin:$PATH
        set -- "CC=${CROSS}gcc" "CXX=${CROSS}g++" "$@"
    fi
    make --dry-run --keep-going --print-directory "$@" >"$answer/commands" || return
    # The first target may do no more than print some help.
    grep -qE ' -[co]' "$answer/commands" || make --dry-run --print-directory "$@" all >"$answer/commands"
}

ask_autoconf() {
    if [ "$CROSS" ]; then
        set -- "--host=${CROSS%-}" "CFLAGS=$TUNING" LDFLAGS=--specs=nosys.specs "$@"
    fi
    sh ./configure --disable-dependency-tracking "$@" && CROSS='' ask_make
}

"ask_$system" "$@" >"$answer/log" 2>&1 && : >"$answer/succeeded"

cd "$WORK" || exit
find -L project -type f -regextype posix-extended -regex ".*$sources" ! -path '*/CMakeFiles/*' \
    \( -newer copied -o -path 'project/pqrig-build/*' \) -print0 |
    tar --create --dereference --hard-dereference --file "$out/survey.tar" answer --null --files-from -
