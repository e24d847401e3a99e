"""What a disk may hold after a power cut, worked out from the log of a run.

A file's bytes are safe once the file is synced, and a name once its folder is (for a rename, the new name's). Any other
change may be lost, in any order, and a write may be torn. Only this is assumed: a rename is atomic, changes to one name
keep their order, and a folder is made before anything in it is, and removed after.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

Tree = dict[str, "bytes | Tree"]
CHANGES = {"create", "mkdir", "write", "truncate", "sync", "remove", "rename", "exchange"}


@dataclass(frozen=True)
class Step:
    call: str
    worked: bool
    path: str
    arguments: list[str]


@dataclass(eq=False)
class Node:
    first: bytes | dict[str, Node]
    names: dict[str, Node] = field(default_factory=dict)
    size: int = 0
    made_by: Change | None = None


@dataclass(eq=False)
class Change:
    """Either sets names in folders, or writes `data` to `node` at `offset`; with no data, it truncates there."""

    node: Node
    names: list[tuple[Node, str, Node | None]] = field(default_factory=list)
    offset: int = 0
    data: bytes | None = None
    follows: list[Change] = field(default_factory=list)


def load(tree: bytes | Tree) -> Node:
    if isinstance(tree, bytes):
        return Node(tree, size=len(tree))
    names = {name: load(inner) for name, inner in tree.items()}
    return Node(names, dict(names))


def with_forerunners(changes: list[Change]) -> set[Change]:
    found: set[Change] = set()
    while changes:
        if (change := changes.pop()) not in found:
            found.add(change)
            changes += change.follows
    return found


class Disk:
    def __init__(self, root: str, tree: Tree) -> None:
        self.root_path = root
        self.root = load(tree)
        self.changes: list[Change] = []
        self.safe: set[Change] = set()

    def find(self, path: str) -> Node:
        node = self.root
        for name in path.removeprefix(self.root_path).split("/")[1:]:
            node = node.names[name]
        return node

    def place(self, path: str) -> tuple[Node, str]:
        folder, name = path.rsplit("/", 1)
        return self.find(folder), name

    def name(self, *names: tuple[Node, str, Node | None], removed: Node | None = None) -> Change:
        places = {(folder, name) for folder, name, _ in names}
        change = Change(names[0][0], list(names))
        change.follows = [c for c in self.changes if any((f, n) in places or f is removed for f, n, _ in c.names)]
        for folder, name, node in names:
            change.follows += [folder.made_by] if folder.made_by else []
            if node:
                folder.names[name] = node
            else:
                del folder.names[name]
        self.changes.append(change)
        return change

    def apply(self, step: Step) -> None:
        if step.call in ("create", "mkdir"):
            made = Node(b"" if step.call == "create" else {})
            made.made_by = self.name((*self.place(step.path), made))
            return
        node = self.find(step.path)
        if step.call == "remove":
            self.name((*self.place(step.path), None), removed=node)
        elif step.call in ("rename", "exchange"):
            other = self.find(step.arguments[0]) if step.call == "exchange" else None
            self.name((*self.place(step.arguments[0]), node), (*self.place(step.path), other))
        elif step.call == "sync":
            self.safe |= with_forerunners([change for change in self.changes if change.node is node])
        else:
            offset = node.size if step.arguments[0] == "-1" else int(step.arguments[0])
            data = bytes.fromhex(step.arguments[1]) if step.call == "write" else None
            node.size = offset if data is None else max(node.size, offset + len(data))
            self.changes.append(Change(node, offset=offset, data=data))

    def tree(self, kept: set[Change], torn: Change | None = None) -> Tree:
        folders: dict[Node, dict[str, Node | None]] = {}
        files: dict[Node, bytes] = {}
        for change in (change for change in self.changes if change in kept):
            for folder, name, node in change.names:
                folders.setdefault(folder, {})[name] = node
            if isinstance(first := change.node.first, bytes):
                old = files.get(change.node, first)
                head = old[: change.offset].ljust(change.offset, b"\0")
                data = (change.data or b"")[: len(change.data or b"") // 2 if change is torn else None]
                files[change.node] = head if change.data is None else head + data + old[change.offset + len(data) :]

        def read(node: Node) -> bytes | Tree:
            if isinstance(node.first, bytes):
                return files.get(node, node.first)
            return {name: read(inner) for name, inner in {**node.first, **folders.get(node, {})}.items() if inner}

        tree = read(self.root)
        assert isinstance(tree, dict)
        return tree

    def after_power_cut(self, chance: random.Random) -> Iterator[Tree]:
        """With nothing unsynced, with only the names, with only the last change, and with two random choices."""
        unsafe = [change for change in self.changes if change not in self.safe]
        for kept in ([], [change for change in unsafe if change.names], unsafe[-1:]):
            yield self.tree(self.safe | with_forerunners(kept))
        for _ in range(2):
            kept = [change for change in unsafe if chance.random() < 0.5]
            torn = chance.choice([change for change in kept if change.data] or [None])  # type: ignore[list-item]
            yield self.tree(self.safe | with_forerunners(kept), torn)
