"""Lay a concept's surroundings out as rings, which keep labels apart and never shift."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID
from zlib import crc32

from memory.graph.surroundings import Surroundings
from memory.graph.walking import APPEARS_WITH, Link, Node

COLOURS = 8
MOST_BEYOND = 4
WIDEST_STEP = 1 / 14
"""Of a turn, between concepts beyond one neighbour, so that no line crosses the centre."""
INNER_RING, OUTER_RING = (150, 120), (245, 195)


@dataclass(frozen=True)
class Dot:
    node: Node
    x: int
    y: int
    colour: int

    @property
    def anchor(self) -> str:
        """Labels point away from the centre."""
        on_outer_ring = math.hypot(self.x / OUTER_RING[0], self.y / OUTER_RING[1]) > 0.9
        if not on_outer_ring or abs(self.x) < 40:
            return "middle"
        return "start" if self.x > 0 else "end"

    @property
    def label_at(self) -> tuple[int, int]:
        if self.anchor == "middle":
            return self.x, self.y + (-15 if self.y < 0 else 24 if self.node.distance else 32)
        return self.x + (13 if self.x > 0 else -13), self.y + 4


@dataclass(frozen=True)
class Line:
    link: Link
    start: Dot
    end: Dot

    @property
    def is_stated(self) -> bool:
        return self.link.type != APPEARS_WITH

    @property
    def touches_centre(self) -> bool:
        return 0 in (self.start.node.distance, self.end.node.distance)

    @property
    def middle(self) -> tuple[int, int]:
        return (self.start.x + self.end.x) // 2, (self.start.y + self.end.y) // 2


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    lines: list[Line]
    legend: dict[str, int]


def draw(around: Surroundings) -> Picture:
    legend = _colours(around.ontology_of.values())
    dots = {
        node.id: Dot(node, x, y, legend[around.ontology_of[node.id]])
        for node, (x, y) in _places(around.graph.concepts, around.graph.links)
    }
    shown = (link for link in around.graph.links if {link.source, link.target} <= dots.keys())
    lines = [Line(link, dots[link.source], dots[link.target]) for link in shown]
    return Picture(list(dots.values()), lines, legend)


def _places(nodes: list[Node], links: list[Link]) -> Iterable[tuple[Node, tuple[int, int]]]:
    """Each neighbour gets a wedge as wide as the number of concepts that it leads to."""
    centre, *others = sorted(nodes, key=lambda node: node.distance)
    beyond: dict[UUID, list[Node]] = {node.id: [] for node in others if node.distance == 1}
    for node in others[len(beyond) :]:
        ends = (link.other_end(node.id) for link in links if node.id in (link.source, link.target))
        group = beyond[next(end for end in ends if end in beyond)]
        if len(group) < MOST_BEYOND:
            group.append(node)
    slots, taken = sum(max(len(group), 1) for group in beyond.values()), 0
    yield centre, (0, 0)
    for node in others[: len(beyond)]:
        width = max(len(beyond[node.id]), 1)
        ring = INNER_RING if beyond[node.id] else OUTER_RING
        turn, step = (taken + width / 2) / slots, min(1 / slots, WIDEST_STEP)
        yield node, _on(ring, turn)
        for number, far in enumerate(beyond[node.id]):
            yield far, _on(OUTER_RING, turn + (number - (width - 1) / 2) * step)
        taken += width


def _on(ring: tuple[int, int], turn: float) -> tuple[int, int]:
    return round(ring[0] * math.cos(math.tau * turn)), round(ring[1] * math.sin(math.tau * turn))


def _colours(ontologies: Iterable[str]) -> dict[str, int]:
    """An ontology keeps its colour from picture to picture, unless another here has it."""
    colours: dict[str, int] = {}
    for name in sorted(set(ontologies)):
        own = crc32(name.encode())
        choices = [(own + step) % COLOURS for step in range(COLOURS)]
        colours[name] = next((one for one in choices if one not in colours.values()), choices[0])
    return colours
