#!/usr/bin/env bash
# Asks /healthz with bash alone, so that the image needs no HTTP client.
set -euo pipefail
if [[ -z $BYNAME_ADMIN_LISTEN ]]; then
  # With no admin listener, all that can be asked without credentials is whether the port is open.
  exec 3<>"/dev/tcp/127.0.0.1/${BYNAME_LISTEN##*:}"
  exit
fi
exec 3<>"/dev/tcp/127.0.0.1/${BYNAME_ADMIN_LISTEN##*:}"
printf 'GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
read -r -t 2 _ status _ <&3
[[ $status == 200 ]]
