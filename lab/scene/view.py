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
ColourMapName = Literal["viridis", "magma", "cividis", "grey"]
TermName = Literal["prior", "likelihood", "posterior", "evidence", "free-energy", "score", "temperature"]


Layers = Annotated[tuple[str, ...], ONE_OR_MORE, Field(title="Layers", description="What is drawn over the field.")]
Panels = Annotated[tuple[str, ...], ONE_OR_MORE, Field(title="Panels", description="The panels beside the canvas.")]


class ViewSettings(Table):
    """What is on show. Changing it solves nothing, and is no undo step."""

    optional: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Under "layers" and "panels", those of the experiment that are off by default."""

    field: ShadingName = Field(default="value", title="Field", description="What shades the canvas.")
    colours: ColourMapName | None = Field(
        default=None, title="Colour map", description="Of the field; leave out for the theme's own."
    )
    range: Interval | None = Field(
        default=None,
        title="Colour range",
        description="The field's values at the ends of the colour bar; leave out to fit where the crowd goes.",
    )
    layers: Layers = ()
    split: tuple[str, str] | None = Field(
        default=None, title="Side by side", description="Two layers, or two fields, each in a pane of its own."
    )
    panels: Panels = ("about",)
    time: Number = Field(
        default=0, ge=0, title="Time", description="The time on show when the scene opens or is rendered."
    )
    roll_in: Switch = Field(
        default=False, title="Roll in", description="In the window, open with V rolling in backward from the horizon."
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

    particle: Count = Field(default=0, ge=0, title="Particle", description="The one that a mechanism picks out.")

    @classmethod
    def names(cls, kind: str) -> tuple[str, ...]:
        """Of all the experiment's "layers" or "panels"."""
        return (*cls.model_fields[kind].default, *cls.optional.get(kind, ()))

    @property
    def splits_layers(self) -> bool:
        return self.split is not None and set(self.split) <= set(self.names("layers"))

    def field_in(self, pane: int) -> str:
        """What shades one of two panes."""
        return self.split[pane] if self.split and not self.splits_layers else self.field

    def layers_in(self, pane: int) -> tuple[str, ...]:
        """What one of two panes draws."""
        if not (self.split and self.splits_layers):
            return self.layers
        return *(name for name in self.layers if name not in self.split), self.split[pane]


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
