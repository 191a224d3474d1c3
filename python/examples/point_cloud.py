"""Moves points with PyTorch, in the buffer that ModernGL draws. With no --save it opens a pyglet window."""

import argparse
from pathlib import Path

import moderngl
import torch

import glferry

SIZE = 800, 800
VERTEX = """#version 330
in vec3 position;
out vec3 tint;
void main() {
  tint = mix(vec3(0.02, 0.1, 0.3), vec3(0.4, 0.12, 0.02), position.z / 50);
  gl_Position = vec4(position.x / 28, position.z / 28 - 0.9, 0, 1);
}"""
FRAGMENT = """#version 330
in vec3 tint;
out vec4 colour;
void main() { colour = vec4(tint, 1); }"""


class Cloud:
    """Points that follow the Lorenz equations. It needs a current GL context."""

    def __init__(self, ferry: glferry.Context) -> None:
        self.ferry, self.gl = ferry, moderngl.get_context()
        self.points = glferry.Buffer(ferry, (1_000_000 if ferry.device == "cuda" else 100_000, 3), label="points")
        with ferry.scope(glferry.overwrite(self.points)) as points:
            points.normal_(0, 10)[:, 2] += 25

        # To keep a buffer that ModernGL made, use glferry.Buffer.wrap(ferry, buffer, (-1, 3)).
        vertices = self.gl.external_buffer(self.points.gl_name, self.points.nbytes)
        program = self.gl.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
        self.cloud = self.gl.vertex_array(program, [(vertices, "3f", "position")])
        self.gl.enable(moderngl.BLEND)
        self.gl.blend_func = moderngl.ONE, moderngl.ONE

    def advance(self) -> None:
        with self.ferry.scope(glferry.read_write(self.points)) as points:
            x, y, z = points.T
            points += 0.005 * torch.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], 1)

    def draw(self) -> None:
        self.gl.clear()
        self.cloud.render(moderngl.POINTS)


def save(file: Path, steps: int) -> None:
    ferry = glferry.Context.headless(framework=torch)
    cloud = Cloud(ferry)
    canvas = cloud.gl.texture(SIZE, 4)
    cloud.gl.framebuffer([canvas]).use()
    for _ in range(steps):
        cloud.advance()
    cloud.draw()
    glferry.Texture.wrap(ferry, canvas).save_png(file)


def show() -> None:
    import pyglet

    window = pyglet.window.Window(*SIZE, "Lorenz")
    cloud = Cloud(glferry.Context(framework=torch))
    window.push_handlers(on_draw=cloud.draw)
    pyglet.clock.schedule_interval(lambda _: cloud.advance(), 1 / 60)
    pyglet.app.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, metavar="FILE", help="write a picture there")
    parser.add_argument("--steps", type=int, default=300, help="before that picture")
    arguments = parser.parse_args()
    if arguments.save:
        save(arguments.save, arguments.steps)
    else:
        show()
