"""The descriptor network in PyTorch, and its training. `descriptor.py` runs the same in numba."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

FILTERS, HIDDEN, TRUNK, GATES = 176, 208, 160, 48
EVEN, ODD = 48, 16
NOISE_FLOOR = 2.0  # grey levels
BATCH = 768  # pairs
ADAM_RATE = 0.004  # for biases and gains
MUON_RATE, MUON_MOMENTUM, WEIGHT_DECAY = 0.025, 0.92, 0.01  # for matrices
WARM_UP_STEPS = 50


class Network(nn.Module):
    """Negating a patch leaves `even` as it is and negates `odd`, by construction."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Linear(256, FILTERS, bias=False)
        self.hidden = nn.Linear(FILTERS, HIDDEN)
        self.trunk = nn.Linear(HIDDEN, TRUNK)
        self.heads = nn.Linear(TRUNK, EVEN + GATES + 1)
        self.odd = nn.Linear(GATES, ODD, bias=False)
        self.log_gains = nn.Parameter(torch.tensor([16.0, 4.0]).log())
        self.polarity_cost = nn.Parameter(torch.zeros(()))

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pixels = patches.flatten(1).float()
        pixels = pixels - pixels.mean(1, keepdim=True)
        pixels = pixels / (pixels.square().mean(1, keepdim=True).sqrt() + NOISE_FLOOR)
        edges = functional.softsign(self.filters(pixels))
        trunk = self.trunk(self.hidden(edges.abs()).relu()).relu()
        even, gates, commonness = self.heads(trunk).split([EVEN, GATES, 1], 1)
        odd = self.odd(edges[:, :GATES] * (1 + gates))
        return functional.normalize(even), functional.normalize(odd), commonness[:, 0]

    def evidence(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Log odds that first patch i and second patch j match: in any polarity; in the same."""
        even, odd, commonness = self(pairs.transpose(0, 1).flatten(0, 1))
        size, gains = len(pairs), self.log_gains.exp()
        shape = (gains[0] * even[:size]) @ even[size:].T
        shape = shape - commonness[:size, None] - commonness[None, size:]
        return shape, shape + (gains[1] * odd[:size]) @ odd[size:].T


def _orthogonalised(step: Tensor) -> Tensor:
    """Newton-Schulz iteration, as in Muon (Jordan and others, 2024). PyTorch's needs bfloat16."""
    step = step / (step.norm() + 1e-7)
    for _ in range(4):
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    return step


def _batches(pairs: np.ndarray, steps: int, rng: np.random.Generator) -> Iterable[Tensor]:
    for _ in range(steps):
        batch = np.rot90(pairs[rng.integers(len(pairs), size=BATCH)], int(rng.integers(4)), (2, 3))
        yield torch.from_numpy((batch[..., ::-1] if rng.random() < 0.5 else batch).copy())


def train(pairs: np.ndarray, steps: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Teach each patch to pick its partner out of a batch. Returns the weights."""
    torch.manual_seed(int(rng.integers(2**31)))
    network = Network()
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.Adam([weight for weight in network.parameters() if weight.ndim < 2])
    partners, running_loss = torch.arange(BATCH), 0.0
    for step, batch in enumerate(_batches(pairs, steps, rng)):
        shape, signed = network.evidence(batch)
        loss = functional.cross_entropy(shape, partners)
        loss = loss + functional.cross_entropy(signed.T, partners)
        network.zero_grad()
        loss.backward()
        schedule = min(1, (step + 1) / WARM_UP_STEPS) * (1 - step / steps)
        adam.param_groups[0]["lr"] = ADAM_RATE * schedule
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                momentum.lerp_(matrix.grad, 1 - MUON_MOMENTUM)
                matrix -= MUON_RATE * schedule * (_orthogonalised(momentum) + WEIGHT_DECAY * matrix)
        running_loss += 0.02 * (loss.item() - running_loss)
        if step % 500 == 499:
            print(f"step {step + 1}: loss {running_loss:.3f}", flush=True)
    return _calibrated_weights(network, next(iter(_batches(pairs, 1, rng))))


def _calibrated_weights(network: Network, batch: Tensor) -> dict[str, np.ndarray]:
    """A softmax leaves the offset free. Set it so that evidence is a log likelihood ratio."""
    with torch.no_grad():
        unrelated = ~torch.eye(len(batch), dtype=torch.bool)
        shape, signed = (
            evidence.where(unrelated, -torch.inf).logsumexp(1).median() - np.log(len(batch))
            for evidence in network.evidence(batch)
        )
        network.heads.bias[-1] += shape / 2
        network.polarity_cost.copy_(signed - shape)
    return {name: weight.numpy() for name, weight in network.state_dict().items()}


def reference_outputs(weights: dict[str, np.ndarray], pairs: np.ndarray) -> dict[str, np.ndarray]:
    """What PyTorch makes of these pairs, against which the numba network is tested."""
    network = Network()
    network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    with torch.no_grad():
        even, odd, commonness = network(torch.from_numpy(pairs).flatten(0, 1))
        _, signed = network.evidence(torch.from_numpy(pairs))
        log_ratios = signed.diagonal() - network.polarity_cost
    outputs = {"even": even, "odd": odd, "commonness": commonness, "log_ratios": log_ratios}
    return {"pairs": pairs} | {name: each.numpy() for name, each in outputs.items()}
