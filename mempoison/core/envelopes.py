"""What defenses attach to records: signatures, proofs and the like."""

from collections.abc import Iterable

import numpy as np

from mempoison.core.pools import Pool


class Envelopes(Pool):
    """A table with a row for each envelope and a column for each name. Row 0 is empty."""

    def attach(self, records: np.ndarray, name: str, parts: Iterable[object]) -> None:
        """Give each record an envelope that also holds its part, under `name`.

        Parts are a flat array, which is quickest, or any objects.
        """
        old = records["envelope"].astype(np.intp)
        if not (isinstance(parts, np.ndarray) and parts.shape == records.shape):
            parts = np.fromiter(parts, object, len(records))
        others = {other: c.take(old) for other, c in self.columns.items() if other != name}
        records["envelope"] = self.add(self.parents[old], **others, **{name: parts})

    def enclose(self, records: np.ndarray, inner: np.ndarray) -> None:
        """Keep the envelopes `inner` for as long as the records' own, which must be new."""
        self.parents[records["envelope"]] = inner

    def read(self, records: np.ndarray, name: str, dtype: np.dtype | type = object) -> np.ndarray:
        """Each record's part under `name`, or a blank: None for objects, and otherwise zeros."""
        if name in self.columns:
            return self.columns[name].take(records["envelope"])
        return np.full(len(records), None) if dtype is object else np.zeros(len(records), dtype)
