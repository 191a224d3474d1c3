"""One way to make, read and write the arrays of each framework."""

import functools
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pattern(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).integers(0, 250, shape).astype(dtype)


def run_script(code, **environment):
    """Runs a program of its own, which must end cleanly, and gives what it printed."""
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=120,
        env={name: value for name, value in (os.environ | environment).items() if value is not None},
    )
    assert done.returncode == 0, f"It ended with {done.returncode}. {done.stderr}"
    assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr, done.stderr
    return done.stdout


class NumPy:
    name = "numpy"
    marks = ()
    is_immutable = False

    def __init__(self, on_cuda):
        self.on_cuda = on_cuda
        self.module = pytest.importorskip(self.name)

    def make(self, values):
        return values.copy()

    def get(self, array):
        assert isinstance(array, np.ndarray)
        return array

    def assign(self, array, values):
        array[...] = self.make(values)

    def take(self, foreign):
        return np.asarray(foreign)


class Torch(NumPy):
    name = "torch"

    def make(self, values):
        return self.module.tensor(values, device="cuda" if self.on_cuda else "cpu")

    def get(self, array):
        assert array.is_cuda == self.on_cuda
        return array.cpu().numpy()

    def take(self, foreign):
        return self.module.from_dlpack(foreign)

    def new_stream(self):
        return self.module.cuda.Stream()

    def on(self, stream):
        return self.module.cuda.stream(stream)

    def stream_handle(self):
        return self.module.cuda.current_stream().cuda_stream

    def stall(self):
        self.module.cuda._sleep(60_000_000)


class CuPy(NumPy):
    name = "cupy"

    def make(self, values):
        return self.module.array(values)

    def get(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()

    def take(self, foreign):
        return self.module.asarray(foreign)

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on(self, stream):
        return stream

    def stream_handle(self):
        return self.module.cuda.get_current_stream().ptr

    def stall(self):
        source = 'extern "C" __global__ void stall() { for (auto end = clock64() + 60000000; clock64() < end;) {} }'
        cupy_kernel(source, "stall")((1,), (1,), ())


@functools.cache
def cupy_kernel(source, name):
    return pytest.importorskip("cupy").RawKernel(source, name)


class Jax(NumPy):
    name = "jax"
    is_immutable = True

    def make(self, values):
        return self.module.device_put(values, self.module.devices("gpu" if self.on_cuda else "cpu")[0])

    def get(self, array):
        assert isinstance(array, self.module.Array)
        assert array.device.platform == ("gpu" if self.on_cuda else "cpu")
        return np.asarray(array)

    def take(self, foreign):
        return self.module.numpy.from_dlpack(foreign)


class Numba(NumPy):
    name = "numba"

    def __init__(self, on_cuda):
        super().__init__(on_cuda)
        self.cuda = pytest.importorskip("numba.cuda")

    def make(self, values):
        return self.cuda.to_device(values)

    def get(self, array):
        return array.copy_to_host()

    def assign(self, array, values):
        array.copy_to_device(values)

    def take(self, foreign):
        return self.cuda.as_cuda_array(foreign)


class Warp(NumPy):
    name = "warp"
    marks = (pytest.mark.extra,)

    def make(self, values):
        return self.module.array(values, device="cuda" if self.on_cuda else "cpu")

    def get(self, array):
        assert array.device.is_cuda == self.on_cuda
        return array.numpy()

    def assign(self, array, values):
        array.assign(values)

    def take(self, foreign):
        return self.module.from_dlpack(foreign)


LIBRARIES = {kind.name: kind for kind in (NumPy, Torch, CuPy, Jax, Numba, Warp)}
CUDA_ONLY = ("cupy", "numba")
