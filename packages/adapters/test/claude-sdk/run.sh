#!/usr/bin/env bash
# Installs the pinned Claude Agent SDK beside this file, then runs its tests where only loopback exists.
set -euo pipefail
cd "$(dirname "$0")"

if [[ $(uname) != Linux ]]; then
  echo 'These tests need a Linux network namespace.' >&2
  exit 1
fi

npm ls --prefix . >/dev/null 2>&1 || npm ci --prefix . --ignore-scripts --no-audit --no-fund

node=$(node --print process.execPath)
tests=(env -i "PATH=$(dirname "$node"):/usr/local/bin:/usr/bin:/bin" "$node" --test --test-reporter=spec "$@" sdk.js)
with_loopback=(sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh)

if unshare --map-root-user --net "${with_loopback[@]}" true 2>/dev/null; then
  exec unshare --map-root-user --net "${with_loopback[@]}" "${tests[@]}"
fi
# Ubuntu 24.04, and so GitHub's runners, leave namespaces to root. The tests still run as the caller.
exec sudo --non-interactive unshare --net "${with_loopback[@]}" \
  setpriv --reuid "$(id -u)" --regid "$(id -g)" --clear-groups "${tests[@]}"
