import contextlib
import inspect
import itertools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from libraries import pattern

import glferry
from glferry import Buffer, BufferSpec, Texture, from_buffer, overwrite, read, to_array, to_buffer, to_texture

IMAGE = pattern(5, 6)


class Interface:
    def __init__(self, **changes):
        self.__cuda_array_interface__ = {"shape": (5, 6), "typestr": "<f4", "data": (4096, False)} | changes


MISTAKES = [
    (TypeError, "type list", lambda f, t, b: to_texture([[1]], t)),
    (TypeError, "complex64", lambda f, t, b: to_texture(IMAGE.astype(np.complex64), t)),
    (TypeError, "byte order", lambda f, t, b: to_array(t, IMAGE.astype(">f4"))),
    (TypeError, "filled(numpy.nan)", lambda f, t, b: to_texture(np.ma.masked_greater(IMAGE, 99), t)),
    (TypeError, "written: It has a mask", lambda f, t, b: to_array(t, np.ma.masked_greater(IMAGE, 99))),
    (TypeError, "object", lambda f, t, b: to_texture(IMAGE.astype(object), t)),
    (TypeError, "is a buffer", lambda f, t, b: to_texture(IMAGE, b)),
    (TypeError, "type int", lambda f, t, b: to_texture(IMAGE, t.gl_name)),
    (TypeError, "'flipp' is no option", lambda f, t, b: to_texture(IMAGE, t, flipp=True)),
    (TypeError, "True or False", lambda f, t, b: to_texture(IMAGE, t, flip="false")),
    (TypeError, "the stream itself", lambda f, t, b: to_texture(IMAGE, t, stream=12345)),
    (TypeError, "a stream of PyTorch", lambda f, t, b: to_texture(IMAGE, t, stream=SimpleNamespace(ptr=12345))),
    (TypeError, "It has a mask", lambda f, t, b: to_texture(Interface(mask=IMAGE), t)),
    (TypeError, "read(object)", lambda f, t, b: f.scope(b)),
    (TypeError, "no bfloat16", lambda f, t, b: from_buffer(b, framework=np, dtype="bfloat16")),
    (TypeError, "pickled", lambda f, t, b: glferry.channel_to_gl(f, t.spec)[0].send(IMAGE, value=lambda: 0)),
    (ValueError, "'hw' has one", lambda f, t, b: to_array(t, layout="hw", channels=3)),
    (ValueError, "`stored_as`", lambda f, t, b: to_buffer(IMAGE[1:], b)),
    (TypeError, "no GL name", lambda f, t, b: Buffer.wrap(f, "vbo")),
    (ValueError, "5 wide and 6 high", lambda f, t, b: to_texture(IMAGE.T, t)),
    (ValueError, "one to four axes", lambda f, t, b: to_texture(IMAGE[None, None, None], t)),
    (ValueError, "one to four axes", lambda f, t, b: to_buffer(np.float32(1), b)),
    (ValueError, "viridis, magma", lambda f, t, b: to_texture(IMAGE, t, colour_map="jet")),
    (ValueError, 'or "auto"', lambda f, t, b: to_texture(IMAGE, t, range=(1, 1))),
    (ValueError, "device", lambda f, t, b: to_texture(Interface(), t)),
    (ValueError, "each row of the buffer has (6,)", lambda f, t, b: to_buffer(IMAGE.T, b)),
    (ValueError, "read-only", lambda f, t, b: from_buffer(b, np.broadcast_to(IMAGE, (5, 6)))),
    (ValueError, "no mip level 3", lambda f, t, b: to_array(t, level=3)),
    (ValueError, "torch, cupy", lambda f, t, b: to_array(t, framework="tensorflow")),
    (ValueError, "A plane has the shape", lambda f, t, b: glferry.video_to_texture(np.zeros((7, 6), "u1"), t)),
    (ValueError, "(-1, 3)", lambda f, t, b: Buffer(f, (-1, 3))),
    (ValueError, "float16, float32", lambda f, t, b: Buffer(f, 3, "complex64")),
    (ValueError, "GL_MAX_TEXTURE_SIZE", lambda f, t, b: Texture(f, 1 << 20, 1)),
    (MemoryError, "memory", lambda f, t, b: Buffer(f, 1 << 48)),
]


@pytest.mark.parametrize(("kind", "cause", "mistake"), MISTAKES, ids=[cause for _, cause, _ in MISTAKES])
def test_a_mistake_raises_the_fitting_error_at_the_callers_line(ferry, kind, cause, mistake):
    texture, buffer = Texture(ferry, 6, 5, "r32f"), Buffer(ferry, (5, 6))
    texture.upload(IMAGE)
    with pytest.raises(kind) as raised:
        mistake(ferry, texture, buffer)
    message = str(raised.value)
    assert isinstance(raised.value, glferry.Error) and len(message.splitlines()) == 4
    assert cause in message and "::" not in message
    assert f"{__file__}:{mistake.__code__.co_firstlineno}," in message
    assert texture.download() == IMAGE.tobytes()
    assert pickle.loads(pickle.dumps(raised.value)).code == raised.value.code != ""


def test_an_error_names_both_scopes(ferry):
    buffer = Buffer(ferry, 4, label="points")
    first_line = inspect.currentframe().f_lineno + 1
    with ferry.scope(read(buffer)), pytest.raises(glferry.Error, match=f'(?s)"points".*test_errors.py:{first_line} '):
        ferry.scope(overwrite(buffer)).begin()


def test_what_a_scope_gave_cannot_be_taken_after_it(cpu_ferry):
    with cpu_ferry.scope(overwrite(Buffer(cpu_ferry, 4)), overwrite(Texture(cpu_ferry, 6, 5))) as (array, image):
        pass
    for late_use in (lambda: np.from_dlpack(array), lambda: np.asarray(array), lambda: to_texture(IMAGE, image)):
        with pytest.raises(glferry.Error, match="has ended"):
            late_use()


def test_a_scope_ends_only_on_its_gl_thread(ferry):
    buffer = Buffer(ferry, 4)
    scope = ferry.scope(overwrite(buffer), framework=np)
    scope.begin()[:] = 3
    with ThreadPoolExecutor() as pool:
        assert pool.submit(scope.end).exception().code == "wrong_thread"
    scope.end()
    assert buffer.download() == np.full(4, 3, np.float32).tobytes()


def test_no_arguments_crash_the_interpreter(cpu_ferry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generator = random.Random(7)
    texture, buffer = Texture(cpu_ferry, 6, 5), Buffer(cpu_ferry, (5, 6))
    odd = [
        None,
        True,
        -1,
        0,
        1,
        3,
        2**41,
        2**70,
        0.5,
        float("nan"),
        "",
        "hw",
        "\udc80\0",
        b"ab",
        (),
        (1, 2),
        [-1, 2**62],
    ]
    odd += [IMAGE, IMAGE[:0], IMAGE[::-1], np.zeros((6, 6), "u1"), np.empty((2,) * 5), Interface(shape=(-1,)), object()]
    odd += [np, cpu_ferry, texture, buffer, read(buffer), overwrite(texture), texture.spec, BufferSpec((2, 6))]
    words = [
        "at",
        "level",
        "layout",
        "range",
        "channels",
        "dtype",
        "stream",
        "stride",
        "byte_offset",
        "framework",
        "out",
        "format",
        "value",
    ]
    # These would wait, take the shared Context away, or open windows and processes.
    spared = {
        "close",
        "headless",
        "release_current",
        "Context",
        "Viewer",
        "imshow",
        "scatter",
        "doctor",
        "doctor_facts",
    }
    outcomes = set()
    for _ in range(40):
        ends = [
            *glferry.channel_to_gl(cpu_ferry, texture.spec),
            *glferry.channel_to_cuda(cpu_ferry, BufferSpec((5, 6))),
        ]
        ends[0].send(IMAGE)
        ends[2].send_copy(buffer)
        frames = [ends[0].begin_send(), ends[1].receive(), ends[2].begin_send(), ends[3].begin_receive()]
        ends[0].close()
        ends[2].close()
        values = [*odd, *frames, frames[0].object(), frames[3].object()]
        owners = [glferry, cpu_ferry, texture, buffer, *ends, *frames, from_buffer(buffer)]
        calls = [(owner, name) for owner in owners for name in dir(owner) if name[0] != "_" or "dlpack" in name]
        for owner, name in itertools.chain(calls, [(glferry, name) for name in glferry.__all__ if "_" in name] * 20):
            arguments = generator.choices(values, k=generator.randrange(4))
            options = {word: generator.choice(values) for word in generator.sample(words, generator.randrange(2))}
            if name in ("receive", "begin_receive"):
                options["timeout"] = 0
            with contextlib.suppress(TypeError, ValueError, glferry.Error, BufferError, OSError):
                if name not in spared:
                    getattr(owner, name)(*arguments, **options)
                    outcomes.add(name)
    assert {"set_value", "discard", "to_array", "from_buffer"} <= outcomes
