"""glferry in other libraries' GL contexts, with their objects."""

import numpy as np
import pytest
from libraries import pattern, run_script
from numpy.testing import assert_allclose, assert_array_equal

import glferry
from glferry import Buffer, Texture

# Each program leaves `buffer` and `texture` of 16 x 8 texels, and functions that read them with its own library.
CHECK = """
import numpy as np, glferry
ferry = glferry.Context(framework=np)
values = np.random.default_rng(0).integers(0, 255, (8, 16, 4), np.uint8)
wrapped = glferry.Buffer.wrap(ferry, buffer, (-1, 16, 4), "uint8")
with ferry.scope(glferry.overwrite(wrapped)) as array:
    array[:] = values
glferry.to_texture(values, glferry.Texture.wrap(ferry, texture))
print(bytes(read_buffer()) == values.tobytes(), bytes(read_texture()) == values.tobytes())
"""

MODERNGL = """
import moderngl
gl = moderngl.create_context(standalone=True, backend="egl")
buffer, texture = gl.buffer(reserve=512), gl.texture((16, 8), 4)
read_buffer, read_texture = buffer.read, texture.read
"""

PYOPENGL = """
import glferry
headless = glferry.Context.headless()
from OpenGL.GL import *
from OpenGL.arrays.vbo import VBO
buffer, texture = VBO(bytes(512)), glGenTextures(1)
buffer.bind()
glBindTexture(GL_TEXTURE_2D, texture)
glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 16, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, None)
read_buffer = lambda: glGetBufferSubData(GL_ARRAY_BUFFER, 0, 512)
read_texture = lambda: glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE)
"""

PYGLET = """
import ctypes, pyglet
from pyglet.graphics.vertexbuffer import BufferObject
window = pyglet.window.Window(64, 64)
buffer, texture = BufferObject(512), pyglet.image.Texture.create(16, 8)
def read_buffer():
    pyglet.gl.glGetNamedBufferSubData(buffer.id, 0, 512, data := ctypes.create_string_buffer(512))
    return data
read_texture = lambda: texture.get_image_data().get_bytes()
"""

VISPY = """
import ctypes, numpy
from vispy import app, gloo
canvas = app.Canvas(size=(64, 64), app="pyside6", show=True)
canvas.app.process_events()
canvas.set_current()
buffer, texture = gloo.VertexBuffer(numpy.zeros(128, "f4")), gloo.Texture2D(numpy.zeros((8, 16, 4), "u1"))
def read_buffer():
    gloo.gl.glBindBuffer(gloo.gl.GL_ARRAY_BUFFER, wrapped.gl_name)
    ctypes.CDLL("libGL.so.1").glGetBufferSubData(0x8892, 0, 512, data := ctypes.create_string_buffer(512))
    return data
def read_texture():
    with (target := gloo.FrameBuffer(texture)):
        return target.read()[::-1].tobytes()
"""

QT = """
import ctypes
from PySide6 import QtGui, QtOpenGL
application, context, surface = QtGui.QGuiApplication([]), QtGui.QOpenGLContext(), QtGui.QOffscreenSurface()
surface.create()
assert context.create() and context.makeCurrent(surface)
buffer, texture = QtOpenGL.QOpenGLBuffer(), QtOpenGL.QOpenGLTexture(QtOpenGL.QOpenGLTexture.Target2D)
assert buffer.create() and buffer.bind()
buffer.allocate(512)
texture.setSize(16, 8)
texture.setFormat(QtOpenGL.QOpenGLTexture.RGBA8_UNorm)
texture.allocateStorage()
gl, data = ctypes.CDLL("libGL.so.1"), ctypes.create_string_buffer(512)
read_buffer = lambda: (gl.glGetBufferSubData(0x8892, 0, 512, data), data)[1]
read_texture = lambda: (texture.bind(), gl.glGetTexImage(0x0DE1, 0, 0x1908, 0x1401, data), data)[2]
"""

IN_A_WINDOW = [pytest.mark.extra, pytest.mark.window]


@pytest.mark.parametrize(
    ("package", "program"),
    [
        pytest.param("moderngl", MODERNGL, id="moderngl"),
        pytest.param("OpenGL", PYOPENGL, id="pyopengl", marks=pytest.mark.extra),
        pytest.param("pyglet", PYGLET, id="pyglet", marks=IN_A_WINDOW),
        pytest.param("vispy", VISPY, id="vispy", marks=IN_A_WINDOW),
        pytest.param("PySide6", QT, id="qt", marks=IN_A_WINDOW),
    ],
)
def test_a_library_sees_what_was_written_to_its_objects(package, program):
    pytest.importorskip(package)
    assert run_script(program + CHECK, PYOPENGL_PLATFORM="egl") == "True True\n"


def test_a_render_is_read_from_its_framebuffer(ferry, gl):
    colour = gl.renderbuffer((6, 5))
    target = gl.framebuffer([gl.texture((6, 5), 4), colour], gl.depth_renderbuffer((6, 5)))
    target.clear(1, 0, 0.2, 1, depth=0.5)
    for source in (Texture.wrap_attachment(ferry, target, 1), Texture.wrap(ferry, colour)):
        assert_array_equal(glferry.to_array(source), np.broadcast_to((255, 0, 51, 255), (5, 6, 4)))
    distances = glferry.to_array(Texture.wrap_attachment(ferry, target, "depth"), linear_depth=(1, 3))
    assert_allclose(distances, np.full((5, 6), 1.5), rtol=1e-5)


def test_a_wrapped_range_spares_the_rest(ferry, gl):
    theirs = gl.buffer(pattern(10))
    glferry.to_buffer(np.zeros(3), Buffer.wrap(ferry, theirs.glo, 3, byte_offset=8))
    assert_array_equal(np.frombuffer(theirs.read(), np.float32), pattern(10) * [1, 1, 0, 0, 0, 1, 1, 1, 1, 1])


def test_the_wrong_kind_or_a_changed_object_is_refused(ferry, gl):
    with pytest.raises(TypeError, match="is a texture, and a buffer is needed"):
        Buffer.wrap(ferry, gl.texture((2, 2), 4))
    theirs = gl.buffer(reserve=16)
    wrapped = Buffer.wrap(ferry, theirs)
    theirs.orphan(32)
    with pytest.raises(glferry.Error, match="wrapped at .*test_gl_bindings.py"):
        glferry.from_buffer(wrapped)


def test_an_object_whose_name_may_be_anothers_is_refused(ferry, gl):
    with pytest.raises(TypeError, match="Sampler is a different GL object"):
        Buffer.wrap(ferry, gl.sampler())
    released = gl.texture((2, 2), 4)
    released.release()
    with pytest.raises(ValueError, match="was released"):
        Texture.wrap(ferry, released)
