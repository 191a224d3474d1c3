import functools
import os

import moderngl
import numpy as np
import pytest
from libraries import CUDA_ONLY, LIBRARIES

import glferry

GPU_IS_REQUIRED = os.environ.get("GLFERRY_REQUIRE_GPU") == "1"
CUDA_ROUTES = [pytest.param(f"cuda-{name}", marks=pytest.mark.gpu) for name in ("shared", "registered", "staged")]


@functools.cache
def context_for(route):
    device, transport = route.split("-")
    ferry = glferry.Context.headless(device=device, transport=transport)
    moderngl.init_context()
    return ferry, moderngl.get_context()


@functools.cache
def reason_for_no_gpu():
    try:
        context_for("cuda-shared")
    except glferry.Error as error:
        return str(error).splitlines()[2].strip()
    return None


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (reason := reason_for_no_gpu()):
        (pytest.fail if GPU_IS_REQUIRED else pytest.skip)(reason)
    if item.get_closest_marker("window") and "DISPLAY" not in os.environ:
        pytest.skip("There is no display.")


def pytest_collection_modifyitems(items):
    def makes_sense(item):
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        return not (chosen.get("ferry") == "cpu-staged" and chosen.get("library") in CUDA_ONLY)

    items[:] = filter(makes_sense, items)


def enter(route):
    ferry, gl = context_for(route)
    ferry.make_current()
    yield ferry
    ferry.make_current()
    assert gl.error == "GL_NO_ERROR"


@pytest.fixture(params=["cpu-staged", *CUDA_ROUTES])
def ferry(request):
    yield from enter(request.param)


@pytest.fixture(params=CUDA_ROUTES)
def cuda_ferry(request):
    yield from enter(request.param)


@pytest.fixture
def cpu_ferry():
    yield from enter("cpu-staged")


@pytest.fixture
def gl(ferry):
    return context_for(f"{ferry.device}-{ferry.transport}")[1]


@pytest.fixture
def cuda_gl(cuda_ferry):
    return context_for(f"cuda-{cuda_ferry.transport}")[1]


@pytest.fixture
def gl_read(gl):
    """What GL itself finds in a buffer, which cannot be mapped."""

    def read(name, shape, dtype=np.float32):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        copy = gl.buffer(reserve=size)
        gl.copy_buffer(copy, gl.external_buffer(name, size), size)
        contents = np.frombuffer(copy.read(), dtype).reshape(shape)
        copy.release()
        return contents

    return read


@pytest.fixture(params=[pytest.param(name, marks=kind.marks) for name, kind in LIBRARIES.items()])
def library(request, ferry):
    """A framework, with its arrays on the Context's device."""
    return LIBRARIES[request.param](ferry.device == "cuda")
