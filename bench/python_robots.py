"""The rows of `tuff_bench --only worlds/`, from PyTorch: python_robots.py ROBOT.glb [--steps N]."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch

import tuff

ROWS: dict[str, dict[str, Any]] = {
    "worlds/shadows": {"size": (128, 128), "spp": 1, "no_ambient_occlusion": True},
    "worlds/defaults": {"size": (128, 128)},
    "worlds/plain": {"size": (128, 128), "spp": 1, "no_ambient_occlusion": True, "no_shadows": True},
    "worlds/small": {"size": (64, 64), "spp": 1, "no_ambient_occlusion": True, "no_shadows": True},
}
Step = Callable[[int], tuple[Any, Any]]


def simulation(renderer: tuff.Renderer, robot: tuff.Model, worlds: int, options: dict[str, Any]) -> Step:
    """Each step gives every part and camera a new pose from a tensor, and takes colour and depth as tensors."""
    index, parts = np.arange(worlds), len(robot.parts)
    poses, views = [], []
    for phase in range(2):
        angles = 0.3 * np.sin(index + 2 * phase)[:, None] + 0.002 * np.arange(parts)
        turns = np.tile(np.eye(4), (worlds, parts, 1, 1))
        turns[..., 0, 0] = turns[..., 2, 2] = np.cos(angles)
        turns[..., 0, 2], turns[..., 2, 0] = np.sin(angles), -np.sin(angles)
        eyes = np.c_[np.full(worlds, 1.3), np.full(worlds, 0.9), 1 + 0.1 * np.sin(0.37 * index + phase)]
        matrices = tuff.Cameras.look_at(eyes[:, None], (0.3, 0.35, 0)).camera_to_world()
        poses.append(torch.tensor(turns, dtype=torch.float32, device=renderer.device))
        views.append(torch.tensor(matrices, dtype=torch.float32, device=renderer.device))
    scene = tuff.Scene(worlds)
    scene.add_light(tuff.Light.sun(np.c_[-0.5 * np.cos(index), np.ones(worlds), -0.5 * np.sin(index)], 2))
    arm, cameras = scene.add(robot), tuff.Cameras(views[0])

    def step(number: int) -> tuple[Any, Any]:
        arm.set(part_poses=poses[number % 2])
        cameras.set(views[number % 2])
        out = renderer.render(scene, cameras, outputs=["color", "depth"], on_device=True, **options)
        return torch.from_dlpack(out.color), torch.from_dlpack(out.depth)

    return step


def seconds(renderer: tuff.Renderer, step: Step, count: int) -> float:
    start = time.perf_counter()
    for number in range(count):
        step(number)
    renderer.wait()
    return time.perf_counter() - start


def host_microseconds(renderer: tuff.Renderer, step: Step) -> str:
    """A step's median time on the host, and the parts of it that are not Tuff's Python."""
    spent = {"stage_render": 0.0, "from_dlpack": 0.0}

    def timed(owner: Any, name: str) -> Any:
        call = getattr(owner, name)

        def timed_call(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = call(*arguments)
            spent[name] += time.perf_counter() - start
            return result

        return mock.patch.object(owner, name, timed_call)

    rows = []
    with timed(tuff._native, "stage_render"), timed(torch, "from_dlpack"):
        for number in range(400):
            spent.update(stage_render=0.0, from_dlpack=0.0)
            start = time.perf_counter()
            step(number)
            whole = time.perf_counter() - start
            rows.append([whole, *spent.values(), whole - sum(spent.values())])
            renderer.wait()
    return "{:.0f} us a step: {:.0f} to submit, {:.0f} in from_dlpack, {:.0f} in Python and CUDA's copies".format(
        *1e6 * np.median(rows, axis=0)
    )


def megabytes(renderer: tuff.Renderer) -> str:
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096
    free, total = torch.cuda.mem_get_info() if renderer.device != "cpu" else (0, 0)
    sizes = {"host": resident, "Tuff's on the GPU": renderer.memory_used(), "all on the GPU": total - free}
    return ", ".join(f"{name} {size / 1e6:.1f} MB" for name, size in sizes.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robot")
    parser.add_argument("--worlds", type=int, default=1024)
    parser.add_argument("--steps", type=int, help="instead, shows the memory over this many steps of small views")
    args = parser.parse_args()
    renderer, robot = tuff.Renderer(), tuff.load(args.robot)
    print(renderer.device_name)
    if args.steps:
        step = simulation(renderer, robot, 2, {**ROWS["worlds/small"], "size": (16, 16)})
        seconds(renderer, step, 100)
        print(f"step 0: {megabytes(renderer)}", flush=True)
        for tenth in range(1, 11):
            each = seconds(renderer, step, args.steps // 10) / (args.steps // 10)
            print(f"step {tenth * (args.steps // 10)}: {megabytes(renderer)}, {1e6 * each:.0f} us a step", flush=True)
        return
    for name, options in ROWS.items():
        step = simulation(renderer, robot, args.worlds, options)
        seconds(renderer, step, 8)
        rate = args.worlds * 24 / statistics.median(seconds(renderer, step, 24) for _ in range(5))
        print(f"{name:16} {rate:9,.0f} views/s", flush=True)
    # The views are tiny, so that the thread never sleeps between steps. The host's work does not depend on their size.
    step = simulation(renderer, robot, 2, {**ROWS["worlds/small"], "size": (16, 16)})
    print(f"on the host, {host_microseconds(renderer, step)}")


if __name__ == "__main__":
    main()
