"""The descriptor network in PyTorch, and its training. `descriptor.py` runs the same in numba."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from indexing.engine.codes import EVEN
from indexing.engine.descriptor import FILTERS, GATES, HIDDEN, NOISE_FLOOR, ODD, TRUNK
from indexing.engine.trees import KEY

BATCH = 1024  # pairs
KEY_BATCH = 256  # of those; a key has only to bring a patch near its partner
KEY_WEIGHT = 0.5  # in the loss
ADAM_RATE = 0.004  # for biases and gains
MUON_RATE, MUON_MOMENTUM, WEIGHT_DECAY = 0.02, 0.92, 0.01  # for matrices
WARM_UP_STEPS = 50
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Outputs(NamedTuple):
    """Vectors have a root mean square of 1."""

    even: Tensor
    odd: Tensor
    key: Tensor
    commonness: Tensor


def _normalised(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1) * vectors.shape[-1] ** 0.5


def _as_stored(vectors: Tensor) -> Tensor:
    """Rounded to two bits. The gradient passes as if they were only clipped."""
    clipped = vectors.clamp(-1.99, 1.99)
    return clipped + (clipped.floor() + 0.5 - clipped).detach()


class Network(nn.Module):
    """Negating a patch negates `odd` and leaves the other outputs, by construction."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Linear(256, FILTERS, bias=False)
        self.hidden = nn.Linear(FILTERS, HIDDEN)
        self.trunk = nn.Linear(HIDDEN, TRUNK)
        self.heads = nn.Linear(TRUNK, EVEN + KEY + 1 + GATES)
        self.odd = nn.Linear(GATES, ODD, bias=False)
        self.log_gains = nn.Parameter(torch.tensor([16.0, 4.0]).log())
        self.log_key_gain = nn.Parameter(torch.tensor(8.0).log())
        self.chance = nn.Parameter(torch.zeros(()))

    def forward(self, patches: Tensor) -> Outputs:
        pixels = patches.flatten(1).float()
        pixels = pixels - pixels.mean(1, keepdim=True)
        pixels = pixels / (pixels.square().mean(1, keepdim=True).sqrt() + NOISE_FLOOR)
        edges = functional.softsign(self.filters(pixels))
        trunk = self.trunk(self.hidden(edges.abs()).relu()).relu()
        even, key, commonness, gates = self.heads(trunk).split([EVEN, KEY, 1, GATES], 1)
        odd = self.odd(edges[:, :GATES] * (1 + gates))
        return Outputs(_normalised(even), _normalised(odd), _normalised(key), commonness[:, 0])

    def evidence(self, sought: Outputs, stored: Outputs) -> tuple[Tensor, Tensor]:
        """Log odds that sought patch i and stored patch j match: in any polarity; in the same."""
        even_gain, odd_gain = self.log_gains.exp()
        # The commonness of each is subtracted within the product, which saves passes over it.
        ones = torch.ones_like(sought.commonness)
        rows = torch.column_stack([even_gain / EVEN * sought.even, -sought.commonness, ones])
        columns = torch.column_stack([_as_stored(stored.even), ones, -stored.commonness])
        shape = rows @ columns.T
        return shape, shape.addmm(odd_gain / ODD * sought.odd, _as_stored(stored.odd).T)

    def loss(self, pairs: Tensor) -> Tensor:
        sought, stored = self(pairs[:, 0]), self(pairs[:, 1])
        partners = torch.arange(len(pairs), device=pairs.device)
        shape, signed = self.evidence(sought, stored)
        loss = functional.cross_entropy(shape, partners)
        loss = loss + functional.nll_loss(signed.log_softmax(0), partners)
        first, second = (each.key.view(-1, KEY_BATCH, KEY) for each in (sought, stored))
        nearness = ((self.log_key_gain.exp() / KEY * first) @ second.mT).flatten(0, 1)
        return loss + KEY_WEIGHT * functional.cross_entropy(nearness, partners % KEY_BATCH)


def _orthogonalised(step: Tensor) -> Tensor:
    """Newton-Schulz iteration, as in Muon (Jordan and others, 2024). PyTorch's needs bfloat16."""
    step = step / (step.norm() + 1e-7)
    for _ in range(4):
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    return step


def _batches(pairs: Tensor, steps: int, rng: np.random.Generator) -> Iterator[Tensor]:
    """Turned, mirrored and with either view first, at random."""
    for _ in range(steps):
        batch = pairs[torch.randint(len(pairs), (BATCH,), device=pairs.device)]
        flipped = [axis for axis in (1, 3) if rng.random() < 0.5]
        yield batch.rot90(int(rng.integers(4)), (2, 3)).flip(flipped)


def train(pairs: np.ndarray, steps: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Teach each patch to pick its partner out of a batch. Returns the weights."""
    torch.manual_seed(int(rng.integers(2**31)))
    torch.set_float32_matmul_precision("medium")
    torch.set_flush_denormal(True)
    network, examples = Network().to(DEVICE), torch.from_numpy(pairs).to(DEVICE)
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.Adam([weight for weight in network.parameters() if weight.ndim < 2])
    for step, batch in enumerate(_batches(examples, steps, rng)):
        loss = network.loss(batch)
        network.zero_grad()
        loss.backward()
        schedule = min(1, (step + 1) / WARM_UP_STEPS) * (1 - step / steps)
        adam.param_groups[0]["lr"] = ADAM_RATE * schedule
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                momentum.lerp_(matrix.grad, 1 - MUON_MOMENTUM)
                matrix -= MUON_RATE * schedule * (_orthogonalised(momentum) + WEIGHT_DECAY * matrix)
        if step % 1000 == 999:
            print(f"step {step + 1}: loss {loss.item():.3f}", flush=True)
    _calibrate(network, next(_batches(examples, 1, rng)))
    return {name: weight.cpu().numpy() for name, weight in network.state_dict().items()}


@torch.no_grad()
def _calibrate(network: Network, pairs: Tensor) -> None:
    """A softmax leaves the offsets free. Set them so that evidence is a log likelihood ratio."""
    network.heads.bias[EVEN + KEY] -= network(pairs[:, 0]).commonness.mean()
    _, signed = network.evidence(network(pairs[:, 0]), network(pairs[:, 1]))
    unrelated = signed.fill_diagonal_(-torch.inf)
    network.chance.copy_(unrelated.logsumexp(1).median() - np.log(len(pairs)))


@torch.no_grad()
def reference_outputs(weights: dict[str, np.ndarray], pairs: np.ndarray) -> dict[str, np.ndarray]:
    """What PyTorch makes of these pairs, against which the numba network is tested."""
    network = Network()
    network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    sought, stored = (network(torch.from_numpy(pairs[:, view])) for view in (0, 1))
    log_ratios = network.evidence(sought, stored)[1].diagonal() - network.chance
    outputs = sought._asdict() | {"log_ratios": log_ratios}
    return {"pairs": pairs} | {name: each.numpy() for name, each in outputs.items()}
