"""The interactive view as a notebook widget. Its other half is draw/canvas/widget.js."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from diav.core.concept import Concept
from diav.core.errors import DiavError, extra
from diav.draw import live
from diav.draw.diagram import Diagram
from diav.draw.picture import Picture
from diav.draw.webpage import view_script

if TYPE_CHECKING:
    import anywidget
    import traitlets
else:
    anywidget, traitlets = extra("anywidget", "notebook"), extra("traitlets", "notebook")


class Widget(anywidget.AnyWidget):
    """A picture to pan, zoom, point at and paint on, in Jupyter or marimo. `observe` follows any trait.

    Attributes:
        picture: What is shown. Assign another to redraw.
        selection: The cells last clicked or dragged over, as a concept, or `None`.
        concept: The diagram's learned concept, which the paint tool edits. `None` if it cannot have one.
        tool: What a drag does: `"pan"`, `"select"` or `"paint"`.
    """

    _esm = view_script()
    picture = traitlets.Instance(Picture)  # type: ignore[type-abstract]
    selection = traitlets.Instance(Concept, allow_none=True)
    concept = traitlets.Instance(Concept, allow_none=True)
    tool = traitlets.Enum(["pan", "select", "paint"], "pan").tag(sync=True)
    description = traitlets.Dict().tag(sync=True)
    paintable = traitlets.Bool().tag(sync=True)
    gesture = traitlets.Dict().tag(sync=True)

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self._shown: Concept | None = None
        self.picture = picture
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return f"<Widget of {type(self.picture).__name__}>"

    @traitlets.observe("picture")
    def _redraw(self, _: object) -> None:
        picture = self.picture
        self._shown = picture.canvas if isinstance(picture, Diagram) else None
        self.description, self.paintable = live.describe(picture), self._shown is not None
        self.concept = self._shown

    @traitlets.validate("concept")
    def _check_concept(self, proposal: Mapping[str, Any]) -> Concept | None:
        concept: Concept | None = proposal["value"]
        if concept is self._shown:
            return concept
        if self._shown is None:
            raise DiavError("this picture has no concept to paint. Use a widget of a space or a concept.")
        return (self._shown.space.concept() if concept is None else concept).within(self._shown.space)

    @traitlets.observe("concept")
    def _repaint(self, _: object) -> None:
        if self.concept is not None and self.concept is not self._shown and isinstance(self.picture, Diagram):
            self.picture = self.picture.painted(self.concept)

    @traitlets.observe("gesture")
    def _follow(self, _: object) -> None:
        if not self.description["panels"][self.gesture["panel"]]["asks"]:
            return
        self.selection = cells = live.selected(self.picture, self.gesture)
        if self.tool == "paint" and (concept := self.concept) is not None:
            self.concept = concept - cells if self.gesture.get("alt") or cells <= concept else concept | cells

    def _answer(self, _: object, message: Mapping[str, Any], buffers: object) -> None:
        try:
            self.send({"id": message["id"], "reply": live.answer(self.picture, message["request"])})
        except DiavError as error:
            self.send({"id": message["id"], "error": str(error)})
