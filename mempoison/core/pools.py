"""Tables of texts and envelopes, which records name by id and which shrink when ids are let go."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")

# Vector components are whole multiples of 1 / GRID. Every partial sum of a dot product is then
# exact in float32, so a cosine has the same bits whatever the library, batch or order of terms.
GRID = 2048
SWEEP_SLACK = 4096


class Pool(Generic[Item]):
    """Items by id. Id 0 is the empty item."""

    def __init__(self, empty: Item) -> None:
        self._items = [empty]
        self._free: list[int] = []
        self._pinned = {0}
        self._kept = 0

    def __getitem__(self, item: int) -> Item:
        return self._items[item]

    def __len__(self) -> int:
        return len(self._items) - len(self._free)

    def get(self, ids: np.ndarray) -> list[Item]:
        return [self._items[item] for item in ids.tolist()]

    @property
    def crowded(self) -> bool:
        return len(self) - len(self._pinned) > 2 * self._kept + SWEEP_SLACK

    def sweep(self, held: Iterable[np.ndarray]) -> None:
        """Free every item that is neither held nor pinned."""
        unused = np.ones(len(self._items), bool)
        for ids in [*held, np.array([*self._pinned, *self._free])]:
            unused[ids] = False
        for item in np.flatnonzero(unused).tolist():
            self._release(item)
        self._kept = len(self) - len(self._pinned)

    def _add(self, item: Item) -> int:
        if not self._free:
            self._items.append(item)
            return len(self._items) - 1
        self._items[self._free[-1]] = item
        return self._free.pop()

    def _release(self, item: int) -> None:
        self._items[item] = self._items[0]
        self._free.append(item)


class Envelopes(Pool[Mapping[str, object]]):
    """What defenses attach to records, by name: signatures, proofs and the like."""

    def __init__(self) -> None:
        super().__init__({})

    def attach(self, records: np.ndarray, name: str, parts: Iterable[object]) -> None:
        """Give each record an envelope that also holds its part, under `name`."""
        pairs = zip(self.get(records["envelope"]), parts, strict=True)
        records["envelope"] = [self._add({**envelope, name: part}) for envelope, part in pairs]

    def restore(self, ids: np.ndarray, envelopes: Iterable[Mapping[str, object]]) -> list[int]:
        """Ids for envelopes that were set aside: the old ones, unless those have been freed."""
        pairs = zip(ids.tolist(), envelopes, strict=True)
        return [old if self[old] is envelope else self._add(envelope) for old, envelope in pairs]

    def read(self, records: np.ndarray, name: str) -> list:
        """Each record's part under `name`, or None."""
        return [envelope.get(name) for envelope in self.get(records["envelope"])]


class Texts(Pool[str]):
    """Each distinct text once, with a vector if records are retrieved by it."""

    def __init__(self, embed: Callable[[Sequence[str]], np.ndarray]) -> None:
        super().__init__("")
        self._embed = embed
        self._ids = {"": 0}
        self._keys = {0}
        self._unembedded: list[int] = []
        self._vectors = np.zeros((1, 0), np.float32)
        self.sizes = np.zeros(1, np.int32)  # in bytes
        self.version = 0  # changes whenever `vectors` does

    def intern(self, texts: Iterable[str], *, key: bool = False, pin: bool = False) -> np.ndarray:
        """Ids for the texts. A `key` gets a vector; a pinned text is kept though none holds it."""
        ids = [self._ids[text] if text in self._ids else self._add(text) for text in texts]
        if pin:
            self._pinned.update(ids)
        if key and (new := set(ids) - self._keys):
            self._keys |= new
            self._unembedded.extend(sorted(new))
            self.version += 1
        return np.array(ids, np.int32)

    @property
    def vectors(self) -> np.ndarray:
        """Unit vectors by text id; zero for texts that are not keys."""
        if ids := [text for text in self._unembedded if text in self._keys]:
            fresh = self._embed([self[text] for text in ids])
            rows, columns = self._vectors.shape
            if rows <= max(ids):
                growth = (0, len(self.sizes) - rows), (0, fresh.shape[1] - columns)
                self._vectors = np.pad(self._vectors, growth)
            self._vectors[ids] = np.rint(fresh * GRID) / GRID
        self._unembedded = []
        return self._vectors[: len(self._items)]

    def _add(self, item: str) -> int:
        text = self._ids[item] = super()._add(item)
        if text == len(self.sizes):
            self.sizes = np.pad(self.sizes, (0, text))
        self.sizes[text] = len(item.encode())
        return text

    def _release(self, item: int) -> None:
        del self._ids[self[item]]
        self._keys.discard(item)
        super()._release(item)
