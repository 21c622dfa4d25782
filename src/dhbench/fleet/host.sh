#!/bin/sh
# The fleet's part on a host. On failure, the last line on standard error is the cause.
set -eu

fail() {
    echo "$*" >&2
    exit 1
}

# Both names are in the path, so hosts that share a home directory never meet.
base=${FLEET_BASE:-.cache/dhbench-fleet}
home=${base#\~/}/$FLEET_FOLDER@$(uname -n)
case $home in /*) ;; *) home=$HOME/$home ;; esac

# A run holds this lock until it ends, so waiting for it takes no polling.
take_lock() {
    exec 9>>"$home/lock"
    flock -n 9 || fail "an earlier run is still going; gather it with --collect"
}

# For Ansible's modules. Its own search takes the newest name, which may be a shim that fails.
say_python() {
    for python in python3 python3.11 python3.12 python3.13 python3.14 "${DHBENCH_PYTHON:-}"; do
        "$python" -c 'import sys; sys.version_info < (3, 11) and sys.exit(1)
print(sys.executable)' 2>/dev/null && return
    done
    fail "no Python 3.11 or later is on the PATH"
}

probe() {
    for program in flock setsid tar gzip; do
        command -v "$program" >/dev/null || fail "$program is not installed"
    done
    say_python
    command -v cc >/dev/null || command -v gcc >/dev/null || command -v clang >/dev/null ||
        [ -n "${FLEET_INSTALL:-}" ] || fail "no C compiler: none of cc, gcc and clang is on the PATH"
    mkdir -p "$home"
    take_lock
    echo "$home"
}

find_run() {
    [ -f "$home/log" ] || fail "no run has been started here"
    say_python
    echo "$home"
}

unpack() {
    mkdir -p source
    # The environment is kept, since it takes longest to make.
    find source -mindepth 1 -maxdepth 1 ! -name .venv -exec rm -rf {} +
    tar -xmzf "$FLEET_JOB.sources" -C source
    [ ! -f "$FLEET_JOB.wheels" ] || tar -xmf "$FLEET_JOB.wheels" -C source
}

bootstrap() {
    # A host with no network should find that out soon.
    PIP_RETRIES=${PIP_RETRIES:-1} source/do run --help ${FLEET_INSTALL:+--install} \
        >bootstrap.log 2>&1 9>&- </dev/null && return
    if [ -f "$FLEET_JOB.wheels" ] || ! grep -q 'could not install the Python' bootstrap.log; then
        fail "$(tail -n 1 bootstrap.log) (see $home/bootstrap.log)"
    fi
    # Status 3 asks for wheels, and the last line says for which platform.
    "source/.venv/$(uname -m)/bin/python" -c 'import platform
print(platform.python_version(), platform.machine(), platform.libc_ver()[1] or "musl")'
    exit 3
}

start() {
    cd "$home"
    take_lock
    unpack
    bootstrap
    rm -f ./*.sources ./*.wheels
    # Results that nobody fetched go out with this run's. None is ever deleted.
    mkdir -p results earlier
    if [ -f collected ]; then
        find results -name '*.tar.gz' -exec mv {} earlier/ \;
    fi
    rm -f collected status
    # shellcheck disable=SC2016 # The inner shell expands these.
    setsid sh -c 'cd source; eval "set -- $(cat run-options)"
        ./do run --machine "$FLEET_MACHINE" --results "$0/results" "$@" 9>&-
        echo $? >"$0/status"' "$home" >log 2>&1 </dev/null &
    # The connection may close only once the run has left this session.
    while [ ! -f status ] && [ "$(session $!)" = "$(session $$)" ]; do sleep 0.1; done
}

session() {
    sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d' ' -f4
}

wait_for_run() {
    exec 9>>"$home/lock"
    flock 9
    for file in "$home"/results/*.tar.gz; do
        [ ! -f "$file" ] || echo "file $file"
    done
    echo "status $(cat "$home/status" 2>/dev/null)"
    echo "log $home/log"
    echo "last $(grep . "$home/log" | tail -n 1)"
}

collected() {
    # Another controller may have started the next run meanwhile.
    exec 9>>"$home/lock"
    if flock -n 9; then touch "$home/collected"; fi
}

export DHBENCH_CACHE="${DHBENCH_CACHE:-$home/cache}"
case $1 in
wait) wait_for_run ;;
probe | find_run | start | collected) "$1" ;;
esac
