"""The plain data that comes back from students' code, and its decoding. Every reply is only a claim."""

import json
import struct
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Dates = NDArray[np.datetime64]

HEADER = struct.Struct("<8sI?")  # The last is whether it is a block of numbers, and not JSON.
MAGIC = b"riskgrdr"
MAX_MESSAGE_BYTES = 32 * 2**20
MAX_DEPTH = 8
DAILY = 240  # A series with fewer values is not one of days.
_SHARED_LENGTHS = range(DAILY, 20_000)


class GarbledError(Exception):
    """What came down the pipe is not a reply."""


class _Calendar:
    """A series' dates, as a key that is quick to look up."""

    def __init__(self, dates: Dates) -> None:
        self.days = dates.view("<i8")
        self._hash = hash((len(dates), self.days.item(0), self.days.item(-1)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Calendar) and self.days.tobytes() == other.days.tobytes()


@lru_cache(maxsize=256)
def _first_equal(calendar: _Calendar) -> _Calendar:
    """One object is known to equal itself without a look at its days."""
    return calendar


@dataclass(frozen=True, eq=False)
class Column:
    """A sequence of numbers, with its dates or (when short) its labels."""

    values: Floats
    dates: Dates | None = None
    labels: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> "Column":
        return Column(self.values[rows], None if self.dates is None else self.dates[rows])

    @cached_property
    def _calendar(self) -> "_Calendar":
        assert self.dates is not None
        return _first_equal(_Calendar(self.dates))

    @cached_property
    def content(self) -> bytes:
        """The same for equal values. Those from a student's process already share their bytes."""
        shared = self.values.base
        return shared if isinstance(shared, bytes) and len(shared) == self.values.nbytes else self.values.tobytes()

    def holding(self, values: Floats) -> "Column":
        column = Column(values, self.dates)
        if self.dates is not None and len(self.dates):
            vars(column)["_calendar"] = self._calendar
        return column

    def on_days_of(self, other: "Column") -> Floats:
        """These values on the other's days: by date if both have dates, else counted back from the last day."""
        aligned = np.empty(len(other.values))
        aligned.fill(np.nan)
        shared = min(len(self.values), len(aligned))
        if not shared:
            return aligned
        if self.dates is None or other.dates is None:
            aligned[-shared:] = self.values[-shared:]
        else:
            mine, theirs = _shared_days(self._calendar, other._calendar)
            aligned[theirs] = self.values[mine]
        return aligned


def shifted(values: Floats, days: int) -> Floats:
    """Each value so many days later, with NaN in the gap."""
    if not days:
        return values
    gap = np.full(min(abs(days), len(values)), np.nan)
    return np.concatenate([gap, values[:-days]] if days > 0 else [values[-days:], gap])


@lru_cache(maxsize=128)
def _shared_days(first: _Calendar, second: _Calendar) -> tuple[Any, Any]:
    """Where each series has the days that both have. Nearly all series have one of a few sets of dates."""
    _, *places = np.intersect1d(first.days, second.days, return_indices=True)
    mine, theirs = (slice(at[0], at[-1] + 1) if len(at) and (np.diff(at) == 1).all() else at for at in places)
    return mine, theirs


@dataclass(frozen=True)
class Signature:
    """A function, described."""

    parameters: tuple[str, ...]  # Those that can be given by position.
    required: int
    takes_more: bool
    global_data: tuple[str, ...]  # The notebook's variables that it reads.

    def takes(self, count: int) -> bool:
        return self.required <= count and (self.takes_more or count <= len(self.parameters))


@dataclass(frozen=True)
class Opaque:
    """Something that cannot be an answer."""

    description: str


class Fitted(dict[str, "Plain"]):
    """The result of a fit. The student made it, but has not thereby reported any one number in it."""


Plain: TypeAlias = "float | str | Column | Signature | Opaque | list[Plain] | dict[str, Plain] | None"


class Sender:
    """Writes messages as JSON. Each distinct block of bytes in them is sent once, and is then known by its number."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._numbers: dict[bytes, int] = {}
        self._dumps = json.JSONEncoder(default=self._block).encode

    def send(self, message: Any) -> None:
        self._write(self._dumps(message).encode(), is_block=False)
        self._pipe.flush()

    def _block(self, content: bytes) -> dict[str, int]:
        if content not in self._numbers:
            self._numbers[content] = len(self._numbers)
            self._write(content, is_block=True)
        return {"block": self._numbers[content]}

    def _write(self, content: bytes, is_block: bool) -> None:
        self._pipe.write(HEADER.pack(MAGIC, len(content), is_block) + content)


class Receiver:
    def __init__(self, pipe: IO[bytes], most_bytes: int) -> None:
        self._pipe, self._bytes_left = pipe, most_bytes
        self._blocks: list[bytes] = []

    def receive(self) -> Any:
        """EOFError means that the other end has gone."""
        while True:
            magic, size, is_block = HEADER.unpack(_read_exactly(self._pipe, HEADER.size))
            self._bytes_left -= HEADER.size + size
            if magic != MAGIC or size > MAX_MESSAGE_BYTES or self._bytes_left < 0:
                raise GarbledError("not a message, or too much")
            content = _read_exactly(self._pipe, size)
            if is_block:
                self._blocks.append(content)
                continue
            try:
                return json.loads(content, object_hook=self._with_blocks)
            except (ValueError, RecursionError, IndexError) as error:
                raise GarbledError("not JSON") from error

    def _with_blocks(self, entries: dict[str, Any]) -> Any:
        return self._blocks[entries["block"]] if type(entries.get("block")) is int else entries


def _read_exactly(pipe: IO[bytes], size: int) -> bytes:
    content = pipe.read(size)
    if len(content) < size:
        raise EOFError
    return content


def decode(wire: Any) -> Plain:
    try:
        return _decode(wire, MAX_DEPTH)
    except (ValueError, TypeError, OverflowError) as error:
        raise GarbledError("not plain data") from error


def _decode(wire: Any, depth: int) -> Plain:
    match wire:
        case None:
            return None
        case str():
            return _text(wire)
        case int() | float():
            return float(wire)
        case list() if depth:
            return [_decode(item, depth - 1) for item in wire]
        case {"map": list(entries)} if depth:
            return {_text(label): _decode(item, depth - 1) for label, item in entries}
        case {"fit": list(entries)} if depth:
            return Fitted({_text(label): _decode(item, depth - 1) for label, item in entries})
        case {"column": bytes(values), "dates": bytes() | None as dates, "labels": list() | None as labels}:
            return _column(values, dates, None if labels is None else tuple(map(_text, labels)))
        case {"parameters": list(names), "required": int(required), "more": bool(more), "reads": list(reads)}:
            return Signature(tuple(map(_text, names)), required, more, tuple(map(_text, reads)))
        case {"opaque": str(description)}:
            return Opaque(_text(description))
    raise ValueError("unknown form")


def _text(wire: Any) -> str:
    return str(wire)[:300].encode("utf-8", "replace").decode()


@lru_cache(maxsize=64)
def _days(content: bytes) -> Dates:
    return np.frombuffer(content, "<i4").astype("datetime64[D]")


def _column(values: bytes, dates: bytes | None, labels: tuple[str, ...] | None) -> Column:
    if len(values) // 8 in _SHARED_LENGTHS and not labels:
        return _shared_column(values, dates, None)
    return _new_column(values, dates, labels)


def _new_column(values: bytes, dates: bytes | None, labels: tuple[str, ...] | None) -> Column:
    column = Column(np.frombuffer(values, "<f8"), None if dates is None else _days(dates), labels)
    if any(index is not None and len(index) != len(column) for index in (column.dates, column.labels)):
        raise ValueError("lengths differ")
    return column


# Students compute the same series, and what is worked out from one is remembered by its identity.
_shared_column = lru_cache(maxsize=400)(_new_column)
