"""`imshow` and `scatter`: a Viewer for each name."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable
from types import CodeType, FrameType
from typing import TYPE_CHECKING

from ._core import Viewer
from ._errors import NoDisplayWarning, wrong_window_name

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .typing import ArrayLike, GeometryStyle, ImageStyle


class _Window(Viewer):
    """Once the user has closed it, it stays closed for the lines that were feeding it, or a loop would reopen it."""

    def __init__(self, name: str) -> None:
        super().__init__(name, 800, 600)
        self.key = os.getpid(), name
        self.feeders: dict[tuple[int, str, int], CodeType] = {}  # The code is kept so that its id stays its own.

    def wait(self, timeout: float | None = None) -> bool:
        done = super().wait(timeout)
        self._forget_if_closed()
        return done

    def close(self) -> None:
        super().close()
        self._forget_if_closed()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _forget_if_closed(self) -> None:
        if not self.is_open and _windows.get(self.key) is self:
            _windows.pop(self.key, None)


# By process too, since a child of `fork` cannot reach its parent's windows. No lock guards it: opening a window waits
# for the window thread, where a callback may be calling `imshow`.
_windows: dict[tuple[int, str], _Window] = {}


def _top_level_code(frame: FrameType) -> CodeType:
    """The script, or the one input at a prompt, that is running."""
    while frame.f_code.co_name != "<module>" and frame.f_back is not None:
        frame = frame.f_back
    return frame.f_code


def _show(call: str, name: str, show: Callable[[Viewer], None]) -> Viewer:
    caller = sys._getframe(2)
    if not isinstance(name, str):
        raise wrong_window_name(name, call, caller.f_code.co_filename, caller.f_lineno)
    code = _top_level_code(caller)
    feeder = id(code), caller.f_code.co_filename, caller.f_lineno
    window = _windows.get((os.getpid(), name))
    if window is not None and feeder not in window.feeders and not window.is_open:
        window._forget_if_closed()
        window = None
    if window is None:
        opened = _open(name, show)
        opened.feeders[feeder] = code
        window = _windows.setdefault(opened.key, opened)
        if window is opened:
            _explain_if_unseen(window)
            return window
        opened.close()  # Another thread was first.
    window.feeders[feeder] = code
    if window.is_open:
        show(window)
    return window


def _open(name: str, show: Callable[[Viewer], None]) -> _Window:
    window = _Window(name)
    try:
        show(window)
    except BaseException:
        window.close()  # A prompt keeps the traceback, and with it the empty window.
        raise
    return window


def _explain_if_unseen(window: Viewer) -> None:
    if not window.has_window:
        warnings.warn(
            "glferry has no display, so it draws off screen. For pictures, call .save_png(file) or .picture() on what "
            "this returns, let a notebook show it, or record with glferry.Viewer(record_to=folder).",
            NoDisplayWarning,
            stacklevel=4,
        )


def imshow(image: ArrayLike, name: str = "image", **style: Unpack[ImageStyle]) -> Viewer:
    """Shows H x W through a colour map, or H x W x C or C x H x W as colour, in the window of that name.

    It takes a snapshot on the array's current stream and returns at once. The window draws the newest snapshot and
    skips the rest. To keep it open at the end of a script, call `wait()` on the result.
    """
    return _show("imshow", name, lambda viewer: viewer.show_image("", image, **style))


def scatter(points: ArrayLike, name: str = "points", **style: Unpack[GeometryStyle]) -> Viewer:
    """Shows N x 2 or N x 3 points in the window of that name, as `imshow` shows an image."""
    return _show("scatter", name, lambda viewer: viewer.show_points("", points, **style))
