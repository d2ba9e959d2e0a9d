#!/bin/sh
# with-server.sh PORT 'SERVER COMMAND' COMMAND...: keep a server on loopback while COMMAND runs.
set -eu
port=$1 serve=$2
shift 2

listening() {
    .venv/bin/python -c "import socket, sys
sys.exit(socket.socket().connect_ex(('127.0.0.1', $port)) != 0)"
}

if listening; then
    echo "Port $port is in use. Choose another with PORT=." >&2
    exit 2
fi
log=$(mktemp)
$serve >"$log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null || true; wait $server 2>/dev/null || true; rm -f "$log"' EXIT
trap 'exit 130' INT TERM

echo "Starting the model. The first time, this downloads it." >&2
until listening; do
    kill -0 $server 2>/dev/null || { cat "$log" >&2; exit 1; }
    sleep 1
done
"$@"
