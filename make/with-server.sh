#!/bin/sh
# with-server.sh TRANSFORMERS MODEL PORT COMMAND...: serve MODEL on loopback while COMMAND runs.
set -eu
transformers=$1 model=$2 port=$3
shift 3

listening() {
    "$(dirname "$transformers")/python" -c "import socket, sys
sys.exit(socket.socket().connect_ex(('127.0.0.1', $port)) != 0)"
}

if listening; then
    echo "Port $port is in use. Choose another with PORT=." >&2
    exit 2
fi
log=$(mktemp)
"$transformers" serve "$model" --host 127.0.0.1 --port "$port" --device cpu \
    --continuous-batching --cb-block-size 16 --cb-num-blocks 1024 --cb-max-batch-tokens 256 \
    >"$log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null || true; wait $server 2>/dev/null || true; rm -f "$log"' EXIT
trap 'exit 130' INT TERM

echo "Starting $model. The first time, this downloads it." >&2
until listening; do
    kill -0 $server 2>/dev/null || { cat "$log" >&2; exit 1; }
    sleep 1
done
"$@"
