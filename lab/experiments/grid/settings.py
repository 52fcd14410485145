"""The keys of a `grid` scene."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, override

from pydantic import Field, ValidationError, field_validator, model_validator

from lab.scene.discrete import Chance, DiscreteScene, Payoff
from lab.scene.frame import Axis
from lab.scene.paint import ImportedPicture
from lab.scene.tables import (
    Cost,
    CrowdSize,
    Goal,
    Horizon,
    Ice,
    Paint,
    Parameters,
    PointStart,
    RunningCost,
    Sampling,
    Walls,
)
from lab.scene.types import Count, FormulaText, Number, Switch, Table
from lab.scene.validation import formula_faults, paint_faults, point_faults
from lab.scene.view import Layers, Panels, ViewSettings

LONGEST_SIDE = 1024
LETTERS = ".#FHCGS123456789"
AgentName = Literal["exact", "variational", "open_loop", "hard", "todorov", "learner", "surrogate"]
Side = Annotated[Count, Field(ge=1, le=LONGEST_SIDE)]
MOST_STEPS, MOST_CELL_STEPS = 100_000, 2**30


class Grid(Table):
    """A world of cells, in which each action aims at one of the four neighbours."""

    map: tuple[str, ...] = Field(
        default=(),
        max_length=LONGEST_SIDE,
        title="Map",
        description="Rows from the top: . floor, # wall, F ice, H pit, C cliff, G goal, 1 to 9 a goal worth that many, "
        "and S the start unless start.at is given.",
    )
    size: tuple[Side, Side] | None = Field(
        default=None, title="Size", description="Columns and rows; leave out for those of the map."
    )
    slip: Chance = Field(
        default=2 / 3, title="Slip", description="On ice, the chance of going to one side or the other."
    )
    step: Payoff = Field(default=0, title="Step", description="The reward for a move that meets no goal, pit or cliff.")
    goal: Payoff = Field(default=1, title="Goal", description="The reward for entering a goal, which ends the episode.")
    pit: Payoff = Field(
        default=0,
        title="Pit",
        description="The reward for a pit, which ends the episode, or a cliff, which restarts it.",
    )
    discount: Number = Field(default=1, gt=0, le=1, title="Discount", description="γ, the factor on each later step.")
    summed: Switch = Field(
        default=False, title="Sum", description="Soft values sum over the actions, and do not average them."
    )
    left: AgentName = Field(default="exact", title="Left", description="The first agent on show.")
    right: Literal[AgentName, "none"] = Field(default="variational", title="Right", description="The second.")
    samples: Count | None = Field(
        default=None, ge=1, le=10**9, title="Samples", description="The learner's steps. Left out, they suit the world."
    )
    surrogate: Number | None = Field(
        default=None,
        gt=0,
        lt=1,
        title="Surrogate",
        description="The surrogate's discount; leave out for 1 − 1/horizon.",
    )

    @field_validator("map", mode="before")
    @classmethod
    def _may_be_one_text(cls, given: object) -> object:
        return given.split() if isinstance(given, str) else given

    @field_validator("map")
    @classmethod
    def _is_a_rectangle_of_letters(cls, rows: tuple[str, ...]) -> tuple[str, ...]:
        for number, row in enumerate(rows, 1):
            if strange := set(row) - set(LETTERS):
                raise ValueError(f"row {number} has {min(strange)!r}; use only {' '.join(LETTERS[:7])} and 1 to 9")
            if len(row) != len(rows[0]):
                raise ValueError(f"row {number} has {len(row)} cells, and the first has {len(rows[0])}")
        if rows and not 0 < len(rows[0]) <= LONGEST_SIDE:
            raise ValueError(f"a row should have from 1 to {LONGEST_SIDE:,} cells")
        if sum(row.count("S") for row in rows) > 1:
            raise ValueError("it has more than one S; keep one start")
        return rows

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows."""
        return self.size or ((len(self.map[0]), len(self.map)) if self.map else (16, 10))

    @property
    def start(self) -> tuple[int, int]:
        """The S of the map, whose last row is row 0; or else the corner."""
        return next(((row.index("S"), up) for up, row in enumerate(self.map[::-1]) if "S" in row), (0, 0))


class GridWorld(Table):
    """How long an episode lasts, and where it is slippery."""

    horizon: Horizon = None
    ice: Ice = None


class GridCost(Cost):
    """What lies over the map."""

    running: RunningCost = None
    walls: Walls = None
    goal: Goal = None
    pit: FormulaText | None = Field(
        default=None, title="Pits", description="A grid world has pits wherever this is not zero."
    )


class Walkers(Sampling):
    """How many walkers the window draws."""

    crowd: CrowdSize = 600


class GridView(ViewSettings):
    optional = {"layers": ("values",), "panels": ("learning", "surrogate", "ledger")}
    layers: Layers = ("cost", "arrows", "exact", "steered", "rewards")
    panels: Panels = ("returns", "cell", "dice", "about")


class GridScene(DiscreteScene):
    """A map of cells, and the agents that are compared on it."""

    experiment: Literal["grid"] = "grid"
    parameters: Parameters = {}
    world: GridWorld = GridWorld()
    cost: GridCost
    start: PointStart
    grid: Grid = Field(default=Grid(), title="Grid world")
    sampling: Walkers = Walkers()
    paint: Paint = ()
    picture: ImportedPicture | None = None
    view: GridView = GridView()

    @model_validator(mode="before")
    @classmethod
    def _starts_where_the_map_says(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(start := given.get("start", {}), dict)):
            return given
        try:
            grid = Grid.model_validate(given.get("grid", {}))
        except ValidationError:
            grid = Grid()  # the fault is reported under its own key
        return given | {"start": {"at": grid.start} | start}

    @property
    def axes(self) -> tuple[Axis, ...]:
        """A plane in which each cell's centre is a whole number."""
        return tuple(Axis(name, -0.5, cells - 0.5) for name, cells in zip("xy", self.grid.shape, strict=True))

    @property
    def horizon(self) -> float | None:
        return self.world.horizon

    @property
    def is_steady(self) -> bool:
        return True

    @property
    def playing_seconds(self) -> float:
        """At a pace that the eye can follow."""
        steps = self.horizon or 50
        return min(max(steps / 6, min(steps / 2.5, 9)), 24)

    @override
    def faults(self) -> Iterator[str]:
        (columns, rows), drawn = self.grid.shape, self.grid.map
        yield from point_faults(self, {"start.at": self.start.at}, ["start.at"])
        yield from formula_faults(self)
        yield from paint_faults(self)
        yield from self.step_faults(min(MOST_STEPS, MOST_CELL_STEPS // (columns * rows)))
        if drawn and (len(drawn[0]) > columns or len(drawn) > rows):
            yield f"grid.size: the map needs at least [{len(drawn[0])}, {len(drawn)}]"
        yield from super().faults()
