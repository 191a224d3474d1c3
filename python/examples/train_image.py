"""Trains a small network to paint a picture, and shows its output at every step."""

import argparse

import torch

import glferry

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=3000)
parser.add_argument("--save", metavar="FILE", help="write the last picture there, and do not wait")
arguments = parser.parse_args()

device = "cuda" if torch.cuda.is_available() else "cpu"
side = torch.linspace(-1, 1, 512 if device == "cuda" else 96, device=device)
y, x = torch.meshgrid(side, side, indexing="ij")
spiral = 12 * torch.hypot(x, y) + 3 * torch.atan2(y, x)
target = 0.5 + 0.5 * torch.stack([torch.sin(spiral + phase) for phase in (0, 2, 4)], -1)

features = torch.sin(
    torch.stack([x, y], -1) @ (6 * torch.randn(2, 64, device=device)) + torch.arange(64, device=device)
)
network = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 3)).to(device)
optimiser = torch.optim.Adam(network.parameters(), 3e-3)

for _ in range(max(arguments.steps, 1)):
    picture = network(features)
    optimiser.zero_grad()
    torch.nn.functional.mse_loss(picture, target).backward()
    optimiser.step()
    window = glferry.imshow(picture, "training")  # No detach, no .cpu(), and no wait.
    if not window.step():  # Space pauses.
        break

if arguments.save:
    window.save_png(arguments.save)
else:
    window.wait()
