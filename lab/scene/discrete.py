"""The tables of the experiments on finite worlds."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from lab.scene.types import Count, NotNegative, Number, Switch, Table

LONGEST_SIDE = 1024
LETTERS = ".#FHCGS123456789"
AgentName = Literal["exact", "variational", "open_loop", "hard", "todorov", "learner", "surrogate"]
Side = Annotated[Count, Field(ge=1, le=LONGEST_SIDE)]
Payoff = Annotated[Number, Field(ge=-1e9, le=1e9)]
Chance = Annotated[Number, Field(ge=0, le=1)]
Payoffs = tuple[tuple[Payoff, Payoff], tuple[Payoff, Payoff]]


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


class Lottery(Table):
    """One choice: to buy a ticket or not."""

    price: Payoff = Field(default=1, title="Price", description="What a ticket costs.")
    prize: Payoff = Field(default=20, title="Prize", description="What a winning ticket pays.")
    chance: Chance = Field(default=0.01, title="Chance", description="That a ticket wins.")


class Evidence(Table):
    """A hidden coin z, and something seen."""

    posterior: Number = Field(default=0.75, gt=0, lt=1, title="Posterior", description="p(z = 1 | what was seen).")
    chance: Number = Field(default=0.4, gt=0, le=1, title="Evidence", description="p(what was seen).")
    q: Chance = Field(default=0.3, title="q", description="The guess at the posterior.")


class Wind(Table):
    """A walk up or down a line, in a wind that is drawn once."""

    strength: Chance = Field(
        default=0.4, title="Strength", description="The chance that a step goes the wind's way regardless."
    )
    prior: Chance = Field(default=0.5, title="Prior", description="The chance that the wind blows up.")
    goal: Payoff = Field(default=6, title="Goal", description="The walk ends with the reward −((x − goal)/width)².")
    width: Number = Field(default=14, ge=1e-3, le=1e9, title="Width", description="How near the goal is near enough.")


class Cue(Table):
    """The T-maze. One arm is the good one, and a cue says which."""

    reliability: Chance = Field(default=0.95, title="Reliability", description="The chance that the cue is right.")
    payout: Chance = Field(
        default=0.9, title="Payout", description="The chance of a reward in the good arm, and of a loss in the other."
    )
    stake: NotNegative = Field(
        default=3, le=1e9, title="Stake", description="The log preference for a reward, and against a loss."
    )
    prior: Chance = Field(default=0.5, title="Prior", description="The belief that the left arm is the good one.")


class Game(Table):
    """A game of two players with two actions each. Payoffs are by [row's action][column's action]."""

    row: Payoffs = Field(default=((9, 0), (0, 1)), title="Row", description="What row earns.")
    column: Payoffs = Field(default=((0, 1), (1, 0)), title="Column", description="What column earns.")
    actions: tuple[Annotated[str, Field(min_length=1, max_length=12)], ...] = Field(
        default=("heads", "tails"), min_length=2, max_length=2, title="Actions", description="Their names."
    )
