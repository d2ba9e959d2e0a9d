"""A page's data as one compressed string, which assets/unpack.js reads.

It holds a line of JSON and then the bytes of the integer arrays, which the JSON points to. Being
base64, it cannot end the element that holds it, whatever the texts say.
"""

import base64
import gzip
import json
import math
from typing import Any

import numpy as np
import pandas as pd


def pack(data: Any) -> str:
    body = bytearray()

    def set_aside(array: np.ndarray) -> dict[str, list[int]]:
        values = array.ravel().astype(np.int32)
        steps = np.diff(values, prepend=np.int32(0))
        as_steps = bool(np.abs(steps).sum() < np.abs(values).sum() / 4)
        values = steps if as_steps else values
        unsigned = ((values << 1) ^ (values >> 31)).astype("<u4")
        width = (int(unsigned.max(initial=0)).bit_length() + 7) // 8
        start = len(body)
        # All low bytes first, then the next higher ones: like bytes compress better together.
        body.extend(unsigned.view(np.uint8).reshape(-1, 4).T[:width].tobytes())
        return {"$array": [start, len(values), width, as_steps]}

    line = json.dumps(data, default=set_aside, allow_nan=False, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(line + b"\n" + body, 4, mtime=0)).decode()


def plain_columns(table: pd.DataFrame) -> dict[str, list[float | None]]:
    """Shares as JSON can hold them."""
    columns = table.astype(float).round(4).to_dict("list")
    return {name: [None if math.isnan(x) else x for x in row] for name, row in columns.items()}
