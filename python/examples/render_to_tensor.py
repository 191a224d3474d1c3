"""Renders with ModernGL and no window, and reads colour and depth as tensors, as a simulator's camera would."""

import argparse

import moderngl
import torch

import glferry

WIDTH, HEIGHT = 640, 480
NEAR, FAR = 0.5, 12.0
VERTEX = f"""#version 330
uniform float time;
out vec3 tint;
void main() {{
  float turn = 0.5 * gl_InstanceID + time, corner = turn + 2.094 * gl_VertexID;
  vec2 xy = 1.3 * vec2(cos(turn), sin(turn)) + 0.6 * vec2(cos(corner), sin(corner));
  float distance = 2 + 0.2 * gl_InstanceID + 0.3 * gl_VertexID;
  tint = 0.55 + 0.45 * cos(corner + vec3(0, 2, 4));
  float z = (distance * {FAR + NEAR} - {2 * FAR * NEAR}) / {FAR - NEAR};
  gl_Position = vec4(xy * vec2({HEIGHT / WIDTH}, 1), z, distance);
}}"""
FRAGMENT = """#version 330
in vec3 tint;
out vec4 colour;
void main() { colour = vec4(tint, 1); }"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--save", metavar="FILE", help="write a picture of the last tensors there")
arguments = parser.parse_args()

ferry = glferry.Context.headless(framework=torch)
gl = moderngl.get_context()
program = gl.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
scene = gl.vertex_array(program, [])
camera = gl.simple_framebuffer((WIDTH, HEIGHT))
camera.use()
gl.enable(moderngl.DEPTH_TEST)
colour = glferry.Texture.wrap_attachment(ferry, camera, 0)
depth = glferry.Texture.wrap_attachment(ferry, camera, "depth")

for step in range(max(arguments.steps, 1)):
    program["time"] = 0.05 * step
    camera.clear(alpha=1)
    scene.render(vertices=3, instances=40)
    with ferry.scope(glferry.read(colour), glferry.read(depth)) as (held_colour, held_depth):  # One hand-over for both.
        image = glferry.to_array(held_colour, dtype=torch.float32, layout="chw", channels=3, flip=True)
        distance = glferry.to_array(held_depth, linear_depth=(NEAR, FAR), flip=True)

print(f"{tuple(image.shape)} colours on {image.device}; the nearest surface is {distance.min():.2f} away")
if arguments.save:
    with glferry.Viewer(width=2 * WIDTH, height=HEIGHT, off_screen=True) as viewer:
        viewer.show_image("colour", image)
        viewer.show_image("distance", distance)
        viewer.save_png(arguments.save)
