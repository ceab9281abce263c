"""Outputs, results, threads, processes and wrong arguments."""

import gc
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import SIZE, K, camera, centre, moved, need, square

import tuff

FRONT = tuff.Cameras.orbit(distance=2, fov=90, near=0.5)
BOX = tuff.Model.box()


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], check=True, timeout=300, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.mark.parametrize("mode", ["deferred", "forward", "hybrid", "realtime", "path"])
def test_every_output_in_every_mode(renderer, mode):
    out = renderer.render(BOX, FRONT, SIZE, tuff.OUTPUTS, mode=mode, spp=2)
    assert list(out) == list(tuff.OUTPUTS)
    assert centre(out.color, True)[0, 3] == 255 and out.color[0, 0, 0, 3] == 0
    assert_allclose(centre(out.depth), 1.5, atol=1e-5)
    assert_allclose(centre(out.normal, True), [[0, 0, 1]], atol=1e-3)
    assert_allclose(centre(out.position, True), [[1.5 / 32, -1.5 / 32, 0.5]], atol=1e-5)
    assert out.segment.dtype == np.uint32 and out.uv.shape == (1, 32, 32, 2)
    assert [centre(out[name])[0] for name in ("instance", "material", "segment")] == [1, 1, 1]


def test_colour_formats_and_backgrounds(renderer):
    assert renderer.render(BOX, FRONT, SIZE, alpha=False, background=(1, 2, 3)).color[0, 0, 0].tolist() == [1, 2, 3]
    out = renderer.render(BOX, FRONT, SIZE, linear=True, background="env", env=(1, 2, 3), exposure=1)
    assert_allclose(out.color[0, 0, 0], [2, 4, 6, 1], rtol=1e-3)


def test_results_belong_to_the_caller():
    own = tuff.Renderer()
    results = [own.render(BOX, FRONT, SIZE, "depth", on_device=on_device) for on_device in (False, True)]
    for _ in range(6):
        own.render(square(), FRONT, SIZE, "depth", on_device=True)
    own.close()
    with pytest.raises(ValueError, match="closed"):
        own.render(BOX)
    del own
    gc.collect()
    for result in results:
        assert_allclose(centre(result.depth), 1.5, atol=1e-5)
        assert_allclose(centre(pickle.loads(pickle.dumps(result)).depth), 1.5, atol=1e-5)


@pytest.mark.parametrize("on_device", [False, True])
def test_out_is_reused(renderer, on_device):
    first = renderer.render(BOX, FRONT, SIZE, "depth", on_device=on_device)
    second = renderer.render(square(), FRONT, SIZE, ["depth", "color"], on_device=on_device, out=first)
    assert second.depth is first.depth
    assert_allclose(centre(first.depth), 2, atol=1e-5)


def test_pytorch_in_and_out(renderer):
    torch = need("torch")
    scene = tuff.Scene(2)
    scene.add(square(), pose=torch.tensor(moved(z=[2, 3]), requires_grad=True))
    depth = torch.from_dlpack(renderer.render(scene, camera(), SIZE, "depth", on_device=True).depth)
    assert depth.device == torch.device(renderer.device)
    assert_allclose(centre(depth.cpu())[:, 0], [2, 3], atol=1e-5)


def test_jupyter_shows_a_result(renderer):
    out = renderer.render(BOX, tuff.Cameras.pattern("orbit", 5), (16, 8), ["color", "depth"])
    sheet = tuff.load_image(out._repr_png_())
    assert sheet.shape == (16, 64, 4)
    assert_array_equal(sheet[8:, :16], out.color[4])
    for name in "depth", "uv", "segment":
        assert tuff.load_image(renderer.render(BOX, FRONT, SIZE, name)._repr_png_())[..., :3].max() == 255


def test_threads_share_models_and_renderers(renderer):
    def work(distance):
        own = renderer if distance % 2 else tuff.Renderer()
        return centre(own.render(BOX, tuff.Cameras.orbit(distance=distance), SIZE, "depth").depth)[0]

    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(work, range(2, 10))), np.arange(2, 10) - 0.5, atol=1e-4)


def test_progress_and_other_threads_go_on(renderer):
    shares, ticks, stop = [], [], threading.Event()

    def tick():
        while not stop.wait(0.001):
            ticks.append(1)

    def hear(done):
        shares.append((done, len(ticks)))
        with pytest.raises(ValueError, match="progress"):
            renderer.render(BOX)
        if len(shares) == 3:
            raise InterruptedError

    thread = threading.Thread(target=tick)
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a released GIL lets the other thread run
    try:
        with pytest.raises(InterruptedError):
            renderer.render(BOX, FRONT, (512, 512), mode="path", spp=60000, progress=hear)
    finally:
        sys.setswitchinterval(interval)
        stop.set()
        thread.join()
    assert 0 <= shares[0][0] < shares[2][0] < 1 and shares[0][1] < shares[2][1]
    assert_allclose(centre(renderer.render(BOX, FRONT, SIZE, "depth").depth), 1.5, atol=1e-5)


@pytest.mark.parametrize("mode", ["deferred", "path"])
def test_ctrl_c_ends_a_long_render(mode):
    code = f"""
import os, signal, threading, tuff
renderer, box = tuff.Renderer(), tuff.Model.box()
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    renderer.render(box, size=(1024, 1024), mode="{mode}", spp=65536)
except KeyboardInterrupt:
    print(renderer.render(box, size=(8, 8), outputs=["segment"]).segment.max())
"""
    assert run_python(code) == "1\n"


def test_a_forked_child_gets_an_error():
    code = """
import os, sys, tuff
renderer, box = tuff.Renderer(), tuff.Model.box()
kept = renderer.render(box, size=(8, 8), on_device=True)
if os.fork() == 0:
    for call in lambda: renderer.render(box), tuff.Renderer:
        try:
            call()
        except tuff.Error as error:
            print("spawn" in str(error))
    sys.exit()
print(os.wait()[1], renderer.render(box, size=(8, 8)).color.shape)
"""
    assert run_python(code) == "True\nTrue\n0 (1, 8, 8, 4)\n"


def test_a_forked_child_leaves_without_the_drivers_exit_handlers():
    """`abort` stands for a handler that needs the driver's threads, which a child lacks."""
    code = """
import ctypes, os, sys, tuff
libc = ctypes.CDLL(None)
libc.on_exit(libc.abort, None)
renderer = tuff.Renderer()
if os.fork() == 0:
    print("child")
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
os._exit(0)
"""
    assert run_python(code) == "child\n7\n"


class Views:
    def __init__(self, renderer):
        self.renderer, self.model = renderer, square()

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return self.renderer.render(self.model, tuff.Cameras.orbit(distance=2 + index), SIZE, "depth").depth[0]


def test_a_data_loader_with_spawned_workers(renderer):
    loader = need("torch.utils.data").DataLoader(Views(renderer), 2, num_workers=2, multiprocessing_context="spawn")
    assert_allclose(np.concatenate([centre(batch) for batch in loader]), [2, 3, 4, 5], atol=1e-5)


def test_steps_leave_nothing_behind(renderer):
    scene, cameras = tuff.Scene(2), camera()
    item = scene.add(square())

    def measure():
        for step in range(300):
            item.set(pose=moved(z=[2, 3], dtype="f4"))
            renderer.render(scene, cameras, (8, 8), "depth", on_device=step % 2 == 0)
        gc.collect()
        sys._clear_type_cache()
        return sys.getallocatedblocks(), renderer.memory_used()

    before, after = measure(), measure()
    assert after[0] - before[0] < 100 and after[1] == before[1]


TRIANGLE = np.eye(3), [[0, 1, 2]]
WRONG = [
    ("source", lambda r: tuff.load(3)),
    ("source", lambda r: tuff.load("a\0b")),
    ("max_thing", lambda r: tuff.load(b"x", max_thing=1)),
    ("vertices", lambda r: tuff.Model(np.zeros((3, 2)))),
    ("vertices", lambda r: tuff.Model("text")),
    ("vertices", lambda r: tuff.Model(np.zeros((0, 3)))),
    ("vertices", lambda r: tuff.Model(np.full((3, 3), np.nan), TRIANGLE[1])),
    ("faces", lambda r: tuff.Model(np.eye(3), [[0, 1, 3]])),
    ("faces", lambda r: tuff.Model(np.eye(3), [[0, 1, -1]])),
    ("faces", lambda r: tuff.Model(np.eye(3), [[0.0, 1, 2]])),
    ("normals", lambda r: tuff.Model(*TRIANGLE, normals=np.ones((2, 3)))),
    ("uv", lambda r: tuff.Model(*TRIANGLE, texture=np.zeros((2, 2), "u1"))),
    ("roughness", lambda r: tuff.Model(*TRIANGLE, material=tuff.Material(roughness="x"))),
    ("texture", lambda r: tuff.Texture(np.full((2, 2), 255.0))),
    ("radius", lambda r: tuff.Model.sphere(-1)),
    ("camera_to_world", lambda r: tuff.Cameras(np.eye(3))),
    ("camera_to_world", lambda r: tuff.Cameras(np.zeros((4, 4)))),
    ("camera_to_world", lambda r: tuff.Cameras(np.diag([1, 1, -1, 1]))),
    ("convention", lambda r: tuff.Cameras(np.eye(4), convention="blender")),
    ("K", lambda r: tuff.Cameras(np.eye(4), K=K.T)),
    ("fov", lambda r: tuff.Cameras(np.eye(4), K=K, fov=40)),
    ("fov", lambda r: tuff.Cameras.orbit(fov=200)),
    ("fvo", lambda r: tuff.Cameras.orbit(fvo=20)),
    ("azimuth", lambda r: tuff.Cameras.orbit([0, 1], [0, 1, 2])),
    ("distance", lambda r: tuff.Cameras.orbit(distance=np.inf)),
    ("worlds", lambda r: tuff.Scene(0)),
    ("model", lambda r: tuff.Scene().add("a.glb")),
    ("pose", lambda r: tuff.Scene(2).add(BOX, pose=moved(z=[1, 2, 3]))),
    ("pose", lambda r: tuff.Scene().add(BOX, pose=moved(z=1).T)),
    ("pose", lambda r: tuff.Scene().add(BOX, pose=moved(z=np.nan))),
    ("position", lambda r: tuff.Scene().add(BOX, pose=np.eye(4), position=(0, 0, 0))),
    ("color", lambda r: tuff.Scene().add(BOX, color=(255, 0, 0))),
    ("segment", lambda r: tuff.Scene().add(BOX, segment=-1)),
    ("wxyz", lambda r: tuff.Scene().add(BOX, wxyz=(0, 0, 0, 0))),
    ("intensity", lambda r: tuff.Scene(2).add_light(tuff.Light.sun((0, 1, 0), [1, 2, 3]))),
    ("subject", lambda r: r.render(None)),
    ("cameras", lambda r: r.render(BOX, np.eye(4))),
    ("cameras", lambda r: r.render(tuff.Scene(2), tuff.Cameras(moved(z=np.ones((3, 1)))))),
    ("worlds", lambda r: r.render(tuff.Scene(2), camera(), worlds=[2])),
    ("size", lambda r: r.render(BOX, size=64)),
    ("size", lambda r: r.render(BOX, size=(0, 4))),
    ("outputs", lambda r: r.render(BOX, outputs=["colour"])),
    ("outputs", lambda r: r.render(BOX, outputs=[])),
    ("mode", lambda r: r.render(BOX, mode="fast")),
    ("spp", lambda r: r.render(BOX, spp=0)),
    ("spp", lambda r: r.render(BOX, spp=2**40)),
    ("samples", lambda r: r.render(BOX, samples=2)),
    ("exposure", lambda r: r.render(BOX, exposure=np.nan)),
    ("bloom", lambda r: r.render(BOX, bloom=2)),
    ("env", lambda r: r.render(BOX, env=(1, -1, 1))),
    ("background", lambda r: r.render(BOX, background="red")),
    ("animation", lambda r: r.render(BOX, animation="Run")),
    ("out", lambda r: r.render(BOX, size=(4, 4), out={"color": np.zeros((1, 4, 3, 4), "u1")})),
    ("out", lambda r: r.render(BOX, size=(4, 4), out={"color": np.zeros((1, 4, 8, 4), "u1")[:, :, ::2]})),
    ("image", lambda r: tuff.encode_image("png", np.zeros((2, 2, 2, 4), "u1"))),
]


@pytest.mark.parametrize(("name", "call"), WRONG, ids=[name for name, _ in WRONG])
def test_wrong_arguments_are_named(renderer, name, call):
    with pytest.raises((ValueError, TypeError), match=name):
        call(renderer)
    assert_allclose(centre(renderer.render(BOX, FRONT, SIZE, "depth").depth), 1.5, atol=1e-5)


def test_an_unknown_device_lists_the_others():
    with pytest.raises(tuff.Error, match="cuda:99"):
        tuff.Renderer("cuda:99")
