"""Many short strings in little memory: as a Python object, each would take fifty bytes more."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np


class PackedText:
    """Strings without line breaks, end to end. Lookups give positions in the list that it was made from."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.data = "\n".join(["", *texts, ""]).encode()
        self.breaks = np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n")).astype(np.int32)
        self.order = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int32)

    def __getitem__(self, position: int) -> str:
        return self.data[self.breaks[position] + 1 : self.breaks[position + 1]].decode()

    def containing(self, text: str) -> np.ndarray:
        wanted, offsets = text.encode(), [-1]
        while (offset := self.data.find(wanted, offsets[-1] + 1)) >= 0:
            offsets.append(offset)
        return self.breaks.searchsorted(np.array(offsets[1:], np.int32)) - 1

    def equal_to(self, text: str) -> np.ndarray:
        return self._between(text, text + "\0")

    def starting_with(self, text: str) -> np.ndarray:
        return self._between(text, text + "\U0010ffff")

    def _between(self, first: str, end: str) -> np.ndarray:
        start = bisect_left(self.order, first, key=self.__getitem__)
        return self.order[start : bisect_left(self.order, end, start, key=self.__getitem__)]
