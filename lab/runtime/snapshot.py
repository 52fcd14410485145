"""One revision of the scene with its own result. Whatever is drawn from a snapshot cannot combine two revisions."""

from collections.abc import Set
from dataclasses import dataclass

from lab.experiments import experiment_of
from lab.results.result import Result
from lab.results.update import Priority
from lab.scene.model import Scene


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An update with the revision that it answers. `priority` is that of the step that comes next, if one does."""

    revision: int
    scene: Scene
    result: Result
    priority: Priority = Priority.PREVIEW
    finished: bool = False

    @classmethod
    def unsolved(cls, revision: int, scene: Scene) -> Snapshot:
        """One whose result has no parts yet."""
        return cls(revision, scene, experiment_of(scene).result())

    @property
    def is_urgent(self) -> bool:
        """Whether more of it is on the way, whatever is edited. A resumed result is shown as it is, at once."""
        return self.priority > Priority.REFINEMENT and not (self.finished or self.result.is_resumed)

    def replaces(self, shown: Snapshot, reads: Set[str]) -> bool:
        """Whether a picture of the parts that it `reads` moves on to this one, so that nothing in it blinks out."""
        offered, had = reads & self.result.parts, reads & shown.result.parts
        if self.revision < shown.revision:  # in a drag, the newest is never the first to have its crowd
            return offered > had and shown.is_urgent
        return self.revision == shown.revision or self.finished or offered >= had
