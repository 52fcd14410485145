"""The tables that say what is on show, and solve nothing: the view, things to try, and the steps of a tour."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from lab.scene.paint import Stroke
from lab.scene.types import ONE_OR_MORE, Count, Interval, Number, Settings, Switch, Table

LONGEST_TOUR = 3600
ShadingName = Literal[
    "value", "desirability", "density", "cost", "time", "direct", "averaged", "forward", "posterior", "none"
]
TermName = Literal["prior", "likelihood", "evidence", "free-energy", "score", "temperature"]


Layers = Annotated[tuple[str, ...], ONE_OR_MORE, Field(title="Layers", description="What is drawn over the field.")]
Panels = Annotated[tuple[str, ...], ONE_OR_MORE, Field(title="Panels", description="The panels beside the canvas.")]


class ViewSettings(Table):
    """What is on show. Changing it solves nothing, and is no undo step."""

    optional: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Under "layers" and "panels", those of the experiment that are off by default."""

    field: ShadingName = Field(default="value", title="Field", description="What shades the canvas.")
    layers: Layers = ()
    panels: Panels = ("about",)
    time: Number = Field(
        default=0, ge=0, title="Time", description="The time on show when the scene opens or is rendered."
    )
    window: tuple[Interval, Interval] | None = Field(
        default=None,
        title="Window",
        description="The ranges across and up that the canvas shows; leave out to fit the world.",
    )
    term: TermName | None = Field(default=None, title="Term", description="The term of the dictionary that is lit up.")
    cell: tuple[Count, Count] | None = Field(
        default=None, title="Cell", description="In a grid world, the column and row whose Q values are on show."
    )


class Suggestion(Table):
    """Something to try with one click."""

    label: str = Field(max_length=80, title="Label", description="The words on the button.")
    set: Settings = Field(title="Changes", description="KEY=VALUE for each change, as for --set.")


class TourStep(Table):
    """One step of a tour. With nothing but `seconds`, it holds still."""

    seconds: Number = Field(default=0, ge=0, le=LONGEST_TOUR, title="Seconds", description="How long the step lasts.")
    caption: str | None = Field(
        default=None, max_length=300, title="Caption", description='Shown from here until the next; "" clears it.'
    )
    set: Settings = Field(default=(), title="Set", description="KEY=VALUE for each change, made as the step begins.")
    ramp: Settings = Field(
        default=(), title="Ramp", description="KEY=VALUE for each number to move evenly to; λ moves by even factors."
    )
    play: Number = Field(
        default=0, ge=-100, le=100, title="Play", description="The speed at which time plays; 1 is the window's."
    )
    pin: Switch | None = Field(
        default=None, title="Pin", description="true pins the answer before this step as a ghost; false clears it."
    )
    paint: Stroke | None = Field(default=None, title="Paint", description="A stroke, drawn during the step.")
