#!/bin/sh
# Runs dhbench from this checkout, first making its private environment if that is missing.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
export PYTHONPATH="$root/src"

if [ -z "${DHBENCH_PYTHON:-}" ]; then
    case ${1:-} in
    test | fleet) lock=$1 ;;
    *) lock=run ;;
    esac
    environment="$root/.venv/$(uname -m)"
    stamp="$environment/ready-$lock-$(cksum <"$root/locks/$lock.txt" | tr ' ' -)"
    DHBENCH_PYTHON="$environment/bin/python"
    if [ ! -f "$stamp" ] || [ ! -x "$DHBENCH_PYTHON" ]; then
        for python in python3 python3.11 python3.12 python3.13 python3.14 ''; do
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        if [ -z "$python" ]; then
            echo "error: dhbench needs Python 3.11 or later, and found none on PATH" >&2
            exit 2
        fi
        "$python" -P -m dhbench.setup.environment "$root" "$lock" "$stamp" "$@"
    fi
fi
exec "$DHBENCH_PYTHON" -P -m dhbench "$@"
