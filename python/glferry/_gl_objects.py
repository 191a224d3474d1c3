"""Finds the GL name in another library's object."""

import operator
from importlib import import_module
from typing import Any

# What a class's name says that it is. "buffer" is last, since the first two hold it too.
_KINDS = ("framebuffer", "renderbuffer", "texture", "buffer")
# Of ModernGL, pyglet, ctypes, and then Qt's methods.
_ATTRIBUTES = ("glo", "id", "value", "bufferId", "textureId", "handle")
# Their classes of no kind are programs, vertex arrays, samplers and the like.
_PACKAGES_THAT_NAME_KINDS = {"moderngl", "pyglet", "vispy", "PySide2", "PySide6", "PyQt5", "PyQt6"}


def _name_in_vispy(source: Any) -> Any:
    # Its `id` is no GL name, and its GL object exists only once its queued commands have run.
    context = import_module("vispy.gloo.context").get_current_canvas().context
    context.glir.associate(source.glir)
    context.flush_commands()
    return context.shared.parser.get_object(source.id).handle


def _packages_of(source: object) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type(source).__mro__}


def _name_in(source: Any) -> Any:
    packages = _packages_of(source)
    if hasattr(type(source), "__index__"):
        return source
    if "vispy" in packages:
        return _name_in_vispy(source)
    if packages & {"OpenGL", "OpenGL_accelerate"}:
        return int(source)  # A VBO.
    # ModernGL keeps the name, which GL may have given to another object since.
    if type(getattr(source, "mglo", None)).__name__ == "InvalidObject":
        raise ValueError(f"The {type(source).__name__} was released")
    for attribute in _ATTRIBUTES:
        if (name := getattr(source, attribute, None)) is not None:
            return name() if callable(name) else name
    raise TypeError(f"A {type(source).__name__} has no GL name")


def identify(source: object, kinds: str) -> tuple[int, str]:
    """Gives the name, and which of the space-separated `kinds` it is. A bare name is of the first."""
    wanted = kinds.split()
    class_names = [base.__name__.lower() for base in type(source).__mro__]
    kind = next((kind for name in class_names for kind in _KINDS if kind in name), None)
    if kind is None:
        kind = "different GL object" if _packages_of(source) & _PACKAGES_THAT_NAME_KINDS else wanted[0]
    # Each kind has its own names, so a texture's would quietly find some buffer.
    if kind not in wanted:
        raise TypeError(f"A {type(source).__name__} is a {kind}, and a {wanted[0]} is needed")
    name = operator.index(_name_in(source))
    if not 0 <= name < 2**32:
        raise ValueError(f"{name} is no GL name")
    return name, kind
