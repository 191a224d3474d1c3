import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from libraries import pattern
from numpy.testing import assert_array_equal

import glferry
from glferry import Buffer, BufferSpec, Texture, TextureSpec


def test_a_thread_with_no_gl_sends_every_frame(ferry, gl_read):
    sender, receiver = glferry.channel_to_gl(ferry, BufferSpec((10, 3)))

    def produce():
        with sender:
            for step in range(30):
                assert sender.send(pattern(1 + 3 * step, 3, seed=step), value={"step": step})

    with ThreadPoolExecutor() as pool, receiver:
        done = pool.submit(produce)
        for step in range(30):
            with receiver.receive() as frame:
                assert (frame.number, frame.value, frame.count()) == (step, {"step": step}, 1 + 3 * step)
                assert_array_equal(gl_read(frame.gl_name(), (frame.count(), 3)), pattern(1 + 3 * step, 3, seed=step))
        done.result()
        with pytest.raises(glferry.ChannelClosed):
            receiver.receive()
    assert not sender.send(pattern(1, 3))


def test_a_frame_holds_several_objects_and_uses_a_part(ferry, gl, gl_read):
    sender, receiver = glferry.channel_to_gl(ferry, TextureSpec(8, 8, "r32f"), BufferSpec(10, "int32"))
    with sender.begin_send(framework=np) as frame:
        frame.set_extent((5, 6))
        frame.set_count(4, 1)
        glferry.to_texture(pattern(6, 5), frame)
        frame.array(1)[:] = 9
        with pytest.raises(glferry.Error, match="already taken as an array"):
            glferry.to_buffer(pattern(4), frame.object(1))
    with receiver.receive() as frame:
        assert (frame.extent(), frame.spec().width, frame.spec(1).shape, frame.value) == ((5, 6, 1), 8, (10,), None)
        texels = np.frombuffer(gl.external_texture(frame.gl_name(), (8, 8), 1, 0, "f4").read(), np.float32)
        assert_array_equal(texels.reshape(8, 8)[:6, :5], pattern(6, 5))
        assert_array_equal(gl_read(frame.gl_name(1), 4, np.int32), 9)


def test_a_failed_send_publishes_nothing(ferry):
    sender, receiver = glferry.channel_to_gl(ferry, TextureSpec(8, 8), slots=1)
    with pytest.raises(KeyError), sender.begin_send():
        raise KeyError
    with pytest.raises(ValueError, match="9 wide"):
        sender.send(pattern(8, 9))
    sender.begin_send().discard()
    assert receiver.try_receive() is None
    receiver.resize(TextureSpec(9, 8))
    assert sender.send(pattern(8, 9))
    assert receiver.receive().number == 0


def test_waits_can_be_timed(ferry):
    sender, receiver = glferry.channel_to_gl(ferry, BufferSpec(1), slots=1)
    with pytest.raises(TimeoutError, match="test_channels.py"):
        receiver.receive(timeout=0.01)
    assert sender.send(pattern(1), timeout=0)
    assert not sender.send(pattern(1), timeout=0.01)
    assert sender.try_begin_send() is None


def test_a_frame_that_python_drops_early_is_held_for_its_draw(ferry):
    sender, receiver = glferry.channel_to_gl(ferry, BufferSpec(1), slots=1)
    sender.send(pattern(1))
    assert receiver.receive().gl_name() != 0
    with ThreadPoolExecutor() as pool:
        assert not pool.submit(sender.send, pattern(1), timeout=0).result()
    assert sender.send(pattern(1), timeout=5)


def test_current_keeps_the_newest_frame(ferry):
    sender, receiver = glferry.channel_to_gl(ferry, BufferSpec(1), policy="latest_frame")
    assert receiver.current() is None
    kept = []
    for step in range(10):
        sender.send(pattern(1), value=step)
        kept.append(receiver.current())
    deadline = time.monotonic() + 5
    while (frame := receiver.current()) is None or frame.value != 9:
        assert time.monotonic() < deadline
    assert receiver.current() is frame


def test_gl_renders_into_a_frame(ferry, gl):
    sender, receiver = glferry.channel_to_cuda(ferry, TextureSpec(6, 5, "r32f"))
    with sender:
        for step in range(3):
            with sender.begin_send() as frame:
                gl.framebuffer([gl.external_texture(frame.gl_name(), (6, 5), 1, 0, "f4")]).clear(step)
                frame.set_value(step / 2)
    with receiver.begin_receive(framework=np) as frame:
        assert (frame.number, frame.value, glferry.to_array(frame).shape) == (0, 0, (5, 6))
    assert [np.asarray(image).mean() for image in receiver] == [1, 2]


def test_a_bad_argument_loses_no_frame(ferry):
    buffer, texture = Buffer(ferry, (4, 2)), Texture(ferry, 6, 5, "r32f")
    buffer.upload(pattern(4, 2))
    texture.upload(pattern(5, 6))
    sender, receiver = glferry.channel_to_cuda(ferry, BufferSpec((1, 2)), texture.spec)
    sender.send_copy(buffer, texture)
    sender.close()
    with pytest.raises(ValueError, match="differs in size"):
        receiver.receive((np.empty((4, 2)), np.empty((9, 9))))
    assert not receiver.closed
    rows, image = receiver.try_receive(framework=np, flip=True)
    assert_array_equal(rows, pattern(4, 2))
    assert_array_equal(image, pattern(5, 6)[::-1])
    assert receiver.try_receive() is None and receiver.closed


def test_a_wait_answers_ctrl_c_and_lets_other_threads_run(cpu_ferry):
    sender, receiver = glferry.channel_to_gl(cpu_ferry, BufferSpec(1))
    refusals = []

    def interrupt():
        with pytest.raises(glferry.Error) as raised:
            receiver.try_receive()
        refusals.append(raised.value.code)
        signal.raise_signal(signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        receiver.receive()
    signal.signal(signal.SIGINT, earlier)
    assert refusals == ["in_use"]
    assert sender.send(pattern(1)) and receiver.receive().number == 0


def test_a_wait_for_oneself_raises(cpu_ferry):
    sender, _receiver = glferry.channel_to_gl(cpu_ferry, BufferSpec(1), slots=1)
    _receiver.try_receive()
    sender.send(pattern(1))
    with pytest.raises(glferry.Error, match="would wait for ever") as raised:
        sender.send(pattern(1))
    assert "std::" not in str(raised.value)


def test_an_array_that_does_not_fit_in_memory_spares_later_sends(cpu_ferry):
    sender, receiver = glferry.channel_to_gl(cpu_ferry, BufferSpec((4, 3)))
    with pytest.raises(MemoryError):
        sender.send(np.broadcast_to(np.float32(1), (1 << 44, 3)))
    assert sender.send(pattern(9, 3))
    assert receiver.receive().count() == 9
