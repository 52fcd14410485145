"""A view only lists its fields, layers, panels and tools. The window and the exports do the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import combinations
from typing import NamedTuple

from lab.results.result import Result
from lab.scene import view
from lab.scene.continuous import BoxScene
from lab.scene.edits import Changes
from lab.scene.model import Scene
from widgets.drawing.context import DrawContext, Layer
from widgets.drawing.render_state import RenderState
from widgets.drawing.typeset import prose_and_equations
from widgets.layers.handles import Handle, usual_handles
from widgets.layers.panes import Panes
from widgets.layers.shading import Shading
from widgets.layers.strip import Strip
from widgets.plots.card import Panel


@dataclass(frozen=True)
class Dial[S: Scene = Scene, R: Result = Result]:
    """A slider for a key. `ends` takes the scene as it was opened and as it is; None means that it has no slider.

    If it `opens_at_top`, the slider's last place leaves the key out.
    """

    key: str
    label: str
    help: str
    ends: Callable[[S, S], tuple[float, float] | None]
    _: KW_ONLY
    logarithmic: bool = False
    whole: bool = False
    opens_at_top: bool = False
    otherwise: Callable[[RenderState[S, R]], float | None] = lambda _: None
    """What stands for the key when it is left out."""
    titled: bool = True
    """Whether a figure gives its value beside the title."""
    named: Callable[[S], str] | None = None

    def label_in(self, scene: S) -> str:
        return self.named(scene) if self.named else self.label


class Picker(NamedTuple):
    """A menu for a key, with its values by their labels."""

    key: str
    label: str
    help: str
    choices: Mapping[str, object]


class Term(NamedTuple):
    """An entry of the dictionary: its two names, a sentence on it, and what it lights up."""

    in_control: str
    in_inference: str
    sentence: str
    field: str | None
    layers: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class View[S: Scene = Scene, R: Result = Result]:
    """Layers go from the bottom up, and panels from the top down. `brushes` name those of the toolbox.

    `readout` gives the numbers under the cursor, and `strip` what stands past the horizon on a line, if not Φ.
    """

    equations: Sequence[str]
    shadings: Mapping[str, Shading[S, R]] = field(default_factory=dict)
    layers: Mapping[str, Layer[S, R]] = field(default_factory=dict)
    panels: Mapping[str, Panel[S, R]]
    brushes: Sequence[str] = ()
    invitation: str = ""
    readout: Callable[[RenderState[S, R], float, float], list[str]] = lambda *_: []
    dials: Sequence[Dial[S, R]] = ()
    handles: Callable[[RenderState[S, R]], dict[str, Handle]] = usual_handles
    strip: Callable[[RenderState[S, R]], Strip] | None = None
    terms: Mapping[str, Term] = field(default_factory=dict)
    has_clock: bool = True
    usual_cost: Callable[[S], float] | None = None
    """What a brush of usual strength adds, where that does not follow from V."""
    variant: Callable[[S], Sequence[str] | None] = lambda _: None
    """The equations, where a scene's differ from the usual ones."""
    pickers: Sequence[Picker] = ()
    panes: Panes[S, R] | None = None
    compares_fields: bool = False
    """Whether the canvas holds the answer against other parts, so that it must wait for them."""
    diagram: Callable[[DrawContext[S, R]], None] | None = None
    """Draws a canvas that is no map. It and the layers then draw on the diagram's sheet, once there is an answer."""
    touch: Callable[[RenderState[S, R], float, float], Changes] | None = None
    """What a click or a drag does at a point, on a diagram or with the tool that inspects."""

    def explanation_of(self, scene: S) -> tuple[str, Sequence[str]]:
        """The words on a scene, and its own equations or else the experiment's."""
        words, own = prose_and_equations(scene.about or (f"{self.invitation}." if self.invitation else ""))
        return words, own or self.variant(scene) or self.equations

    def panes_in(self, view: view.ViewSettings) -> Panes[S, R] | None:
        """Its own, or the two that the user has asked for."""
        if self.panes or self.diagram or not view.split:
            return self.panes
        named = self.layers if view.splits_layers else self.shadings
        labels = [named[name].label if name in named else "" for name in view.split]
        return Panes(lambda _: 2, lambda state: (labels[state.pane], ()))

    def pairs(self, scene: S) -> dict[str, tuple[str, str]]:
        """What can stand side by side, by the words for it: any two kinds of paths, or any two fields."""
        if self.panes or self.diagram:
            return {}
        paths = {
            name: each.label for name, each in reversed([*self.layers.items()]) if each.reads and each.applies(scene)
        }
        fields = {name: each.label for name, each in self.shadings.items()}
        return {f"{named[a]} | {named[b]}": (a, b) for named in (paths, fields) for a, b in combinations(named, 2)}

    def panels_in(self, view: view.ViewSettings) -> list[Panel[S, R]]:
        return [panel for name, panel in self.panels.items() if name in view.panels]

    def lit(self, view: view.ViewSettings) -> Term | None:
        return self.terms.get(view.term or "")

    def parts_on_canvas(self, view: view.ViewSettings) -> set[str]:
        """Beyond the answer."""
        term = self.lit(view)
        layers = (*view.layers, *view.layers_in(0), *view.layers_in(1), *(term.layers if term else ()))
        reads = [layer.reads for name, layer in self.layers.items() if name in layers]
        reads += [shading.reads for name, shading in self.shadings.items() if name in map(view.field_in, (0, 1))]
        return {part for parts in reads for part in parts}

    def parts_shown(self, view: view.ViewSettings, canvas: bool = True) -> set[str]:
        """The parts of the result that a view needs."""
        in_panels = {part for panel in self.panels_in(view) for part in panel.reads}
        return in_panels | self.parts_on_canvas(view) if canvas else in_panels


NOISE = Dial[BoxScene](
    "world.noise",
    "noise T",
    "Each step has variance 2T·dt",
    lambda opened, scene: (opened.noise / 10, opened.noise * 10) if isinstance(scene.world.noise, float) else None,
    logarithmic=True,
)
