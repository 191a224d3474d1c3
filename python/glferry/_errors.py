"""The exceptions. Each message names the object, the caller's line, the cause and the fix."""


class Error(RuntimeError):
    """What glferry raises. `code` is the C++ `ErrorCode`'s name, such as 'wrong_thread', or 'closed' or 'timeout'."""

    code = ""


class InvalidArgument(Error, ValueError):
    """A shape, size, device or option does not fit."""


class TypeMismatch(Error, TypeError):
    """An argument, or an array's elements, have the wrong type."""


class OutOfMemory(Error, MemoryError):
    """GPU or host memory is full."""


class ChannelClosed(Error, EOFError):
    """No frame will come, because the channel is closed."""

    code = "closed"


class Timeout(Error, TimeoutError):
    """No frame came in time."""

    code = "timeout"


class NoDisplayWarning(UserWarning):
    """`imshow` or `scatter` could open no window."""


_CLASSES = {
    "invalid_argument": InvalidArgument,
    "too_large": InvalidArgument,
    "wrong_device": InvalidArgument,
    "type_mismatch": TypeMismatch,
    "out_of_memory": OutOfMemory,
}

# The library words its fixes for C++.
_PYTHON_WORDS = {
    "ask for DeviceChoice::any": 'pass device="any"',
    "Context::headless": "Context.headless",
    "Format::r32f": '"r32f"',
    "TextureSpec::array or TextureSpec::volume": 'shape="array" or shape="volume"',
    "Use TextureSpec::cube": "Give equal sides, and leave `depth` out",
    "Use ArrayView::host, or copy": "Copy",
    "and `type`": "and `stored_as`",
    "all_levels": "-1",
    "auto_range": '"auto"',
    "glferry::Format lists": "glferry lists",
    " If another thread drives the other end, give it that end with std::move.": "",
    "use try_send": "give a timeout",
    "Send or destroy": "Send or discard",
}


def from_library(code: str, message: bytes) -> Error:
    story, _, fix = message.decode(errors="replace").rpartition("\n")
    for cpp, python in _PYTHON_WORDS.items():
        fix = fix.replace(cpp, python)
    error = _CLASSES.get(code, Error)(f"{story}\n{fix}")
    error.code = code
    return error


def no_frame(closed: bool, call: str, file: bytes, line: int) -> Error:
    place = f"glferry: a channel gave no frame\n  at {file.decode()}:{line}, in {call}"
    if closed:
        return ChannelClosed(f"{place}\n  It is closed.\n  Catch ChannelClosed, and keep both ends while it is in use.")
    return Timeout(f"{place}\n  The time ran out.\n  Catch Timeout, or wait for longer.")


def wrong_window_name(name: object, call: str, file: str, line: int) -> Error:
    error = TypeMismatch(
        f"glferry: {call} was given the wrong type\n  at {file}:{line}, in {call}\n"
        f"  `name` has the type {type(name).__name__}.\n  Give one array, and then the window's name as a string."
    )
    error.code = "type_mismatch"
    return error


def describe(error: BaseException) -> str:
    """One line, for the cause in a message."""
    return str(error).partition("\n")[0].rstrip(".") + "."
