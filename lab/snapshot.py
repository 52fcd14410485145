"""One revision of the scene with its own result. Whatever is drawn from a snapshot cannot combine two revisions."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

from lab.diffusion.problem import Problem
from lab.experiments import Parts, experiment_of
from lab.scene.model import Scene


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`parts` names those of the result that have come. While it is `hurried`, more will come whatever is edited."""

    revision: int
    scene: Scene
    problem: Problem
    result: Any
    parts: frozenset[str] = frozenset()
    hurried: bool = True
    finished: bool = False

    @classmethod
    def unsolved(cls, revision: int, scene: Scene) -> "Snapshot":
        return cls(revision, scene, Problem.of(scene), experiment_of(scene).result())

    @property
    def is_live(self) -> bool:
        return getattr(self.result, "live", None) is not None

    def having(self, parts: Parts, hurried: bool, finished: bool) -> "Snapshot":
        # A live ride is shown in place of the scene's own, and at once.
        live = parts.get("live") is not None
        names = frozenset([*parts, *["ride"] * live])
        result = replace(self.result, **parts)
        return replace(self, result=result, parts=names, hurried=hurried and not live, finished=finished)

    def replaces(self, shown: "Snapshot", reads: Set[str]) -> bool:
        """Whether a picture of the parts that it `reads` moves on to this one, so that nothing in it blinks out."""
        offered, had = reads & self.parts, reads & shown.parts
        if self.revision < shown.revision:  # in a drag, the newest is never the first to have its crowd
            return offered > had and shown.hurried
        return self.revision == shown.revision or self.finished or offered >= had
