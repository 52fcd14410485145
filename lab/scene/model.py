"""What the scenes of all experiments share. Validation, forms and the page of keys derive from these models."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field, field_validator, model_validator

from lab.caching import for_latest
from lab.scene.experiment_list import DEFAULT_EXPERIMENT, ExperimentName
from lab.scene.formula import Formula
from lab.scene.frame import Axis, Frame
from lab.scene.paint import ImportedPicture, Stroke
from lab.scene.stroke_index import strokes_on
from lab.scene.tables import Parameter, Sampling
from lab.scene.types import Count, Table
from lab.scene.view import Suggestion, TourStep, ViewSettings

FORMAT = 1
MOST_STEPS = 20_000
PLAYING_SECONDS = 7.0


class Scene(Table):
    """A whole preset. Each experiment has a subclass with its own tables, and `experiment` says which."""

    format: Count = Field(default=FORMAT, title="Format", description="The version of the preset format.")
    title: str = Field(
        default="Untitled", max_length=200, title="Title", description="Shown in the browser and the window."
    )
    about: str = Field(
        default="",
        max_length=2000,
        title="About",
        description="Two or three sentences on what is on show, with any mathematics as $…$ or $$…$$.",
    )
    experiment: ExperimentName = Field(
        default=DEFAULT_EXPERIMENT, title="Experiment", description="Which experiment runs the scene."
    )
    seed: Count = Field(default=0, ge=0, lt=2**63, title="Seed", description="Selects all the noise.")
    sampling: Sampling = Sampling()
    view: ViewSettings = ViewSettings()
    suggestions: tuple[Suggestion, ...] = Field(default=(), alias="try", max_length=12, title="Things to try")
    tour: tuple[TourStep, ...] = Field(default=(), max_length=MOST_STEPS)

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"format {version} is from a newer psilab, and this one reads {FORMAT}; upgrade psilab")
        if version < 1:
            raise ValueError(f"write format = {FORMAT}")
        return version

    @model_validator(mode="after")
    def _tables_agree(self) -> Self:
        if faults := "\n".join(self.faults()):
            raise ValueError(faults)
        return self

    def faults(self) -> Iterator[str]:
        """A line for each fault that spans tables, such as a start outside the world."""
        return iter(())

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The state space."""
        raise NotImplementedError

    @property
    def horizon(self) -> float | None:
        """In the user's units; None if paths go on until they end."""
        raise NotImplementedError

    @property
    def axis_names(self) -> Sequence[str]:
        """What formulas may call x and y."""
        return ()

    @property
    def noise(self) -> float:
        """The greatest, on any axis."""
        return max(axis.noise for axis in self.axes)

    @property
    def frame(self) -> Frame:
        return _frame_of(self)

    @property
    def end_time(self) -> float:
        """What `view.time` is at the end. With no horizon, that time is a share of how long the crowd takes."""
        return self.horizon or 1.0

    @property
    def ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """What the canvas shows across and up, when it shows everything. Across a line runs time."""
        across, up = ((0.0, self.end_time), *(axis.bounds for axis in self.axes))[-2:]
        return across, up

    @property
    def playing_seconds(self) -> float:
        """How long the clock takes to reach the end, at normal speed."""
        return PLAYING_SECONDS

    @property
    def is_steady(self) -> bool:
        """Whether nothing in it may change with time."""
        return self.horizon is None

    @property
    def temperature(self) -> float | None:
        """λ, in an experiment where it trades cost against effort or entropy, and so has a slider."""
        return None

    @property
    def named_parameters(self) -> Mapping[str, Parameter]:
        """Its [parameters], if the experiment has that table."""
        return getattr(self, "parameters", {})

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        """Its [[paint]], if the experiment has that table."""
        return getattr(self, "paint", ())

    @property
    def imported_picture(self) -> ImportedPicture | None:
        """Its [picture], if the experiment has that table."""
        return getattr(self, "picture", None)

    def strokes_on(self, field: str) -> tuple[Stroke, ...]:
        """The strokes that lie on one field, in order."""
        return strokes_on(self.strokes, field)

    @property
    def formulas(self) -> dict[str, Formula]:
        """Every formula that is set, by its key, with the parameters given their values."""
        return _formulas_of(self)


def _with_parameters(scene: Scene) -> dict[str, Formula]:
    constants = {name: parameter.value for name, parameter in scene.named_parameters.items()}
    names = {name: axis for name, axis in zip(scene.axis_names, "xy", strict=False) if name != axis}
    return {key: formula.given(constants).renamed(names) for key, formula in _formulas_in(scene)}


def _frame(scene: Scene) -> Frame:
    return Frame.of(scene.axes, scene.horizon)


_formulas_of, _frame_of = for_latest(8, _with_parameters), for_latest(8, _frame)


def _formulas_in(scene: Scene) -> Iterator[tuple[str, Formula]]:
    def within(key: str, value: object) -> Iterator[tuple[str, Formula]]:
        if isinstance(value, Formula):
            yield key, value
        for place, item in enumerate(value if isinstance(value, tuple) else ()):
            yield from within(f"{key}[{place}]", item)

    for name, table in vars(scene).items():
        for key, value in vars(table).items() if isinstance(table, Table) else ():
            yield from within(f"{name}.{key}", value)
