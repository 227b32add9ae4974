#!/bin/sh
# Prints what Tiltyard finds of some tests, as one line of JSON. The arguments are folders or files
# of tests; without any, those that the run has written so far are taken.
set -eu
here=${0%/*}
call=$(mktemp -d "$here/call.XXXXXX")
trap 'rm -rf "$call"' EXIT
[ $# -gt 0 ] || set -- "$(cat "$here/usual-tests")"
mkdir "$call/tests"
for tests in "$@"; do
    if [ -d "$tests" ]; then tests=$tests/.; fi
    cp -R -- "$tests" "$call/tests"
done
mkfifo "$call/reply"
exec 3<>"$call/reply"
echo "${call##*/}" >"$here/requests"
head -n 1 <&3 >"$call/reply.json"
cat "$call/reply.json"
! grep -q '^{"error":' "$call/reply.json"
