"""Joins pairs into groups, so that a ring of copies is one thing to look at."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scipy.cluster.hierarchy import DisjointSet

from riskgrader.similarity.pairs import Pair

_THE_KIT = -1  # All of its files are one source.


@dataclass
class Group:
    links: list[Pair] = field(default_factory=list)  # The strongest pairs that join all its members.
    other_pairs: list[Pair] = field(default_factory=list)

    @property
    def people(self) -> list[int]:
        seconds = {pair.second for pair in self.links if not pair.is_with_the_kit}
        return sorted({pair.first for pair in self.links} | seconds)

    @property
    def has_the_kit(self) -> bool:
        return any(pair.is_with_the_kit for pair in self.links)


def groups_of(pairs: Sequence[Pair]) -> list[Group]:
    """The pairs come strongest first, and so do the groups."""
    joined = DisjointSet(member for pair in pairs for member in _members(pair))
    are_links = [joined.merge(*_members(pair)) for pair in pairs]
    groups: dict[int, Group] = {}
    for pair, is_link in zip(pairs, are_links, strict=True):
        group = groups.setdefault(joined[pair.first], Group())
        if is_link:
            group.links.append(pair)
        else:
            group.other_pairs.append(pair)
    return list(groups.values())


def _members(pair: Pair) -> tuple[int, int]:
    return pair.first, _THE_KIT if pair.is_with_the_kit else pair.second
