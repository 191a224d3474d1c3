import threading

import numpy as np
import pytest
from libraries import pattern, run_script
from numpy.testing import assert_array_equal

import glferry

RED = np.broadcast_to(np.uint8([255, 0, 0]), (8, 8, 3))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def viewer(request):
    with glferry.Viewer(width=160, height=120, device=request.param, off_screen=True) as opened:
        yield opened


def count(viewer, colour):
    return (np.asarray(viewer.picture()) == colour).all(-1).sum()


def test_an_image_is_a_snapshot(viewer, tmp_path):
    image = RED.copy()
    viewer.show_image("", image)
    image[:] = 0
    assert_array_equal(np.asarray(viewer.picture())[60, 80], (255, 0, 0))
    viewer.save_png(tmp_path / "é.png")
    assert (tmp_path / "é.png").read_bytes()[:24] == viewer._repr_png_()[:24]
    assert viewer.step() and viewer.wait() and not viewer.has_window


def test_geometry_and_video_are_drawn(viewer):
    corners = np.array([[0, 0], [1, 0], [0, 1.0]])
    viewer.show_points("", corners, colours=np.uint8([[0, 255, 0]] * 3), point_size=6)
    assert 30 < count(viewer, (0, 255, 0)) < 200
    viewer.show_lines("", corners, np.array([[0, 1], [1, 2], [2, 2**32]]), colour=(0, 0, 1))
    assert 30 < count(viewer, (0, 0, 255)) < 600
    viewer.show_mesh("", corners, np.array([[0, 1, 2]]), colour=(1, 0, 0))
    assert (np.asarray(viewer.picture())[..., 0] > 100).sum() > 600
    viewer.show_video("", np.vstack([np.full((4, 4), 235, np.uint8), np.full((2, 4), 128, np.uint8)]))
    assert count(viewer, (255, 255, 255)) > 10_000


def test_a_callback_runs_on_the_windows_thread_and_its_error_comes_back(viewer):
    seen = []

    @viewer.on_draw
    def draw(event):
        seen.append((event.width, threading.current_thread() is threading.main_thread()))
        viewer.on_draw(None)
        raise KeyError("from the callback")

    with pytest.raises(KeyError, match="from the callback"):
        viewer.picture()
    assert seen == [(160, False)]


def test_a_recording_has_every_frame(tmp_path):
    with glferry.Viewer(width=64, height=48, off_screen=True, record_to=tmp_path) as viewer:
        for seed in range(3):
            viewer.show_image("", pattern(8, 8, seed=seed))
    assert len({file.read_bytes() for file in tmp_path.glob("*.png")}) == 3


def test_imshow_with_no_display_says_how_to_get_pictures():
    code = """
    import warnings, numpy as np, glferry
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            glferry.imshow(np.zeros((9, 9, 9)))
        except ValueError as error:
            print(str(error).splitlines()[1])
        shown = [glferry.imshow(np.full((8, 8, 3), level, np.uint8)) for level in range(200)]
    print(len(set(shown)), np.asarray(shown[0].picture())[300, 400])
    print([("save_png" in str(warning.message), warning.filename) for warning in caught])
    """
    lines = run_script(code, DISPLAY=None, WAYLAND_DISPLAY=None).splitlines()
    assert lines == ["  at <string>:6, in image_shape", "1 [199 199 199]", "[(True, '<string>')]"]


@pytest.mark.window
def test_windows_are_reused_by_name_and_a_wait_answers_ctrl_c():
    code = """
    import signal, threading, numpy as np, glferry
    signal.signal(signal.SIGINT, signal.default_int_handler)
    image, points = np.eye(8), np.eye(3)
    first = glferry.imshow(image)
    print(first.has_window, first is glferry.imshow(image), first is glferry.scatter(points), first.wait(0.01))
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    try:
        first.wait()
    except KeyboardInterrupt:
        print("interrupted")
    for step in range(3):
        shown = glferry.imshow(image)
        print(shown.is_open)
        glferry.Viewer.close(shown)  # As the user does.
    print(glferry.imshow(image).is_open)
    for typed_again in range(2):
        exec("shown = glferry.imshow(image)")
        print(shown.is_open)
        glferry.Viewer.close(shown)
    """
    assert run_script(code).replace("\n", " ") == "True True False False interrupted True False False True True True "


def test_imshow_serves_callbacks_and_threads_while_windows_open():
    code = """
    import threading, time, numpy as np, glferry
    from concurrent.futures import ThreadPoolExecutor
    drawing = threading.Event()
    first = glferry.imshow(np.eye(3))

    @first.on_draw
    def draw(event):
        drawing.set()
        time.sleep(0.1)
        first.on_draw(None)
        glferry.imshow(np.eye(4))

    threading.Thread(target=first.picture).start()  # Off screen nothing else draws.
    drawing.wait()
    with ThreadPoolExecutor() as pool:
        shown = set(pool.map(glferry.imshow, [np.eye(3)] * 3, ["new"] * 3))
    print([window.is_open for window in shown])
    """
    assert run_script(code, DISPLAY=None, WAYLAND_DISPLAY=None) == "[True]\n"


def test_a_refused_imshow_leaves_no_window_in_its_traceback():
    code = """
    import gc, numpy as np, glferry
    for mistake in (lambda: glferry.scatter(np.ones(3), np.ones(3)), lambda: glferry.imshow(np.ones(3))):
        try:
            mistake()
        except glferry.Error as error:
            windows = [thing for thing in gc.get_objects() if isinstance(thing, glferry.Viewer) and thing.is_open]
            print(error.code, "<string>:3," in str(error), windows)
    """
    assert run_script(code, DISPLAY=None, WAYLAND_DISPLAY=None) == "type_mismatch True []\ninvalid_argument True []\n"


def test_what_a_drawing_callback_returns_is_ignored(viewer):
    sizes = []
    viewer.on_draw(lambda event: sizes.append(event.width) or np.zeros(3))
    assert viewer.picture().shape == (120, 160, 3) and sizes[0] == 160
