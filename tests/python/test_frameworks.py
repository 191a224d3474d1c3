"""Each framework's arrays, in and out, on each device and transport."""

import gc

import numpy as np
import pytest
from libraries import Torch, pattern
from numpy.testing import assert_array_equal

import glferry
from glferry import Buffer, Texture, TextureSpec, overwrite, read, read_write


def test_an_array_reaches_gl(ferry, library, gl_read):
    values = pattern(1000, 3)
    buffer = Buffer(ferry, values.shape)
    glferry.to_buffer(library.make(values), buffer)
    assert_array_equal(gl_read(buffer.gl_name, values.shape), values)


def test_a_planar_image_goes_to_a_texture_and_back(ferry, library):
    values = pattern(3, 37, 50)
    texture = Texture(ferry, 50, 37)
    glferry.to_texture(library.make(values / 255), texture, flip=True)
    texels = np.frombuffer(texture.download(), np.uint8).reshape(37, 50, 4)
    assert_array_equal(texels[::-1, :, :3], values.transpose(1, 2, 0))
    assert_array_equal(library.get(glferry.to_array(texture, framework=library.module)), texels)


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_scope_gives_the_frameworks_array(ferry, library, gl, gl_read, wrapped):
    old, new = pattern(300, 4), pattern(300, 4, seed=1)
    buffer = Buffer.wrap(ferry, gl.buffer(old), (-1, 4)) if wrapped else Buffer(ferry, old.shape)
    buffer.upload(old)
    with ferry.scope(read(buffer), framework=library.name) as array:
        assert_array_equal(library.get(array), old)
    if library.is_immutable:
        with pytest.raises(TypeError, match="cannot be written"):
            ferry.scope(overwrite(buffer), framework=library.name).begin()
        assert buffer.download() == old.tobytes()
        return
    for access in (read_write, overwrite):
        with ferry.scope(access(buffer), framework=library.name) as array:
            library.assign(array, new)
        assert_array_equal(gl_read(buffer.gl_name, new.shape), new)
        new = new + 1


def test_a_framework_takes_a_neutral_array(ferry, library):
    values = pattern(64, 2)
    buffer = Buffer(ferry, values.shape)
    buffer.upload(values)
    assert_array_equal(library.get(library.take(glferry.from_buffer(buffer))), values)
    with ferry.scope(read_write(buffer)) as neutral:
        array = library.take(neutral)
        assert_array_equal(library.get(array), values)
        if library.is_immutable or (library.name == "numpy" and library.on_cuda):
            return
        library.assign(array, values + 1)
    assert buffer.download() == (values + 1).tobytes()


def test_an_array_that_outlives_everything_is_still_memory(ferry, library):
    values = pattern(100_000)
    buffer = Buffer(ferry, values.shape)
    buffer.upload(values)
    with ferry.scope(read(buffer), framework=library.name) as array:
        pass
    del buffer
    gc.collect()
    ferry.release_memory()
    successors = [Buffer(ferry, values.shape) for _ in range(3)]
    with ferry.scope(*map(read, successors)):
        assert_array_equal(library.get(array), values)


@pytest.mark.parametrize("neutral", [False, True])
def test_jax_never_sees_an_array_change(ferry, neutral):
    jax = pytest.importorskip("jax")
    values = pattern(256)
    buffer = Buffer(ferry, 256)
    buffer.upload(values)
    with ferry.scope(read(buffer), framework=None if neutral else jax) as array:
        kept = [jax.numpy.from_dlpack(array), jax.numpy.asarray(array)] if neutral else [array]
    glferry.to_buffer(values + 1, buffer)
    for array in kept:
        assert_array_equal(np.asarray(array), values)


def test_received_frames_never_change(ferry, library):
    source = Texture(ferry, 9, 7, "r32f")
    sender, receiver = glferry.channel_to_cuda(ferry, TextureSpec(9, 7, "r32f"), slots=2)
    frames = []
    for seed in range(8):
        source.upload(pattern(7, 9, seed=seed))
        sender.send_copy(source)
        frames.append(receiver.receive(framework=library.module))
    for seed, frame in enumerate(frames):
        assert_array_equal(library.get(frame), pattern(7, 9, seed=seed))


def test_out_is_filled_in_place(ferry, library):
    texture = Texture(ferry, 9, 7, "r32f")
    texture.upload(pattern(7, 9))
    out = library.make(np.zeros((7, 9), np.float32))
    if library.is_immutable:
        with pytest.raises(TypeError, match="never change"):
            glferry.to_array(texture, out)
    else:
        assert glferry.to_array(texture, out) is out
        assert_array_equal(library.get(out), pattern(7, 9))


TENSORS = {
    "transposed": lambda tensor: tensor.T.contiguous().T,
    "sliced": lambda tensor: tensor.repeat_interleave(2, 1)[:, 1::2],
    "half": lambda tensor: tensor.half(),
    "bfloat16": lambda tensor: tensor.bfloat16(),
    "long": lambda tensor: tensor.long(),
    "requires_grad": lambda tensor: tensor.requires_grad_(),
    "in_a_graph": lambda tensor: tensor.requires_grad_().clone(),
    "negated_view": lambda tensor: (-tensor)._neg_view(),
    "on_the_host": lambda tensor: tensor.cpu(),
}


@pytest.mark.parametrize("kind", TENSORS)
def test_every_kind_of_tensor_is_read(ferry, kind):
    values = pattern(21, 34)
    texture = Texture(ferry, 34, 21, "r32f")
    glferry.to_texture(TENSORS[kind](Torch(ferry.device == "cuda").make(values)), texture)
    assert texture.download() == values.tobytes()


def test_autograd_is_not_fooled_by_out(ferry):
    torch = Torch(ferry.device == "cuda")
    buffer = Buffer(ferry, 5)
    weights, inputs = torch.make(pattern(5)).requires_grad_(), torch.make(pattern(5))
    with pytest.raises(TypeError, match="requires grad"):
        glferry.from_buffer(buffer, weights)
    loss = (weights * inputs).sum()
    glferry.from_buffer(buffer, inputs)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_with_no_dense_memory_are_refused(ferry):
    torch = pytest.importorskip("torch")
    buffer = Buffer(ferry, 4)
    for tensor in (torch.ones(4).to_sparse(), torch.ones(4, device="meta"), torch.ones(4, dtype=torch.complex64)):
        with pytest.raises((TypeError, ValueError), match="test_frameworks.py"):
            glferry.to_buffer(tensor, buffer)


@pytest.mark.gpu
def test_cupy_views_keep_their_strides(cuda_ferry):
    cupy = pytest.importorskip("cupy")
    values = pattern(20, 30, dtype=np.float16)
    texture = Texture(cuda_ferry, 20, 15, "r16f")
    glferry.to_texture(cupy.array(values)[::-1, ::2].T, texture)
    assert texture.download() == values[::-1, ::2].T.tobytes()


@pytest.mark.gpu
def test_a_cuda_array_is_refused_on_the_cpu_device(cpu_ferry):
    buffer = Buffer(cpu_ferry, 4)
    with pytest.raises(ValueError, match="is on CUDA device 0, and glferry works on the CPU"):
        glferry.to_buffer(Torch(True).make(pattern(4)), buffer)
    with pytest.raises(ValueError, match="CuPy has no arrays"):
        glferry.from_buffer(buffer, framework="cupy")
