"""A greedy chat server for long measurements on a CPU: python serve_cpu.py MODEL PORT.

It runs the same weights as `transformers serve`, in bfloat16, at a fraction of the cost: a prompt
reuses the longest prefix already read, and all waiting replies are decoded as one batch.
It needs torch and transformers, listens on loopback, and ignores `temperature`.
"""

import json
import queue
import sys
import threading
from collections import deque
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os.path import commonprefix

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

BATCH = 32
name, port = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
waiting = queue.Queue()
recent = deque([([], [])], maxlen=96)  # (tokens, each layer's keys and values) of prompts read


class PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, not at every call."""

    def __init__(self, linear):
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, 64)
        self.bias = linear.bias

    def forward(self, x):
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


def read(tokens):
    """Return the first token of the reply, and the prompt's keys and values."""
    shared, layers = max(
        ((len(commonprefix([tokens[:-1], seen])), layers) for seen, layers in recent),
        key=lambda match: match[0],
    )
    cache = DynamicCache([(k[:, :, :shared], v[:, :, :shared]) for k, v in layers] or None)
    logits = model(torch.tensor([tokens[shared:]]), past_key_values=cache, logits_to_keep=1).logits
    layers = [(layer.keys, layer.values) for layer in cache.layers]
    recent.append((tokens, layers))
    return int(logits[0, -1].argmax()), layers


def stack(tensors, width):
    """Join the prompts' keys or values into one batch, padded on the left."""
    pad = torch.nn.functional.pad
    return torch.cat([pad(tensor, (0, 0, width - tensor.shape[2], 0)) for tensor in tensors])


def decode(jobs):
    first, prompts = zip(*(read(tokens) for tokens, _, _ in jobs), strict=True)
    lengths = torch.tensor([len(tokens) for tokens, _, _ in jobs])
    width = int(lengths.max())
    cache = DynamicCache(
        [stack(part, width) for part in zip(*layer, strict=True)]
        for layer in zip(*prompts, strict=True)
    )
    mask = torch.arange(width) >= width - lengths[:, None]
    live = [([token], limit, done) for token, (_, limit, done) in zip(first, jobs, strict=True)]
    while True:
        for reply, limit, done in live:
            if reply[-1] == tokenizer.eos_token_id or len(reply) >= limit:
                done.set_result(reply)
        keep = [row for row, (_, _, done) in enumerate(live) if not done.done()]
        if not keep:
            return
        if len(keep) < len(live):
            cache.batch_select_indices(torch.tensor(keep))
            live, mask = [live[row] for row in keep], mask[keep]
        positions = mask.sum(1, keepdim=True)
        mask = torch.nn.functional.pad(mask, (0, 1), value=True)
        last = torch.tensor([reply[-1:] for reply, _, _ in live])
        logits = model(last, mask, positions, cache).logits
        for (reply, _, _), token in zip(live, logits[:, -1].argmax(1).tolist(), strict=True):
            reply.append(token)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request["model"] != name:
            self.send_error(404, f"this server has {name} only")
            return
        tokens = tokenizer.apply_chat_template(request["messages"], add_generation_prompt=True)
        done = Future()
        waiting.put((tokens["input_ids"], request["max_tokens"], done))
        reply = done.result()
        text = tokenizer.decode(reply, skip_special_tokens=True)
        choice = {
            "message": {"role": "assistant", "content": text},
            "finish_reason": "stop" if reply[-1] == tokenizer.eos_token_id else "length",
        }
        usage = {"prompt_tokens": len(tokens["input_ids"]), "completion_tokens": len(reply)}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())


def next_batch():
    jobs = [waiting.get()]
    while len(jobs) < BATCH:
        try:
            jobs.append(waiting.get(timeout=0.1))
        except queue.Empty:
            break
    return jobs


if __name__ == "__main__":
    for path, module in list(model.named_modules()):
        if isinstance(module, torch.nn.Linear):
            model.set_submodule(path, PackedLinear(module))
    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with torch.inference_mode():
        while True:
            decode(next_batch())
