"""The training loop, resumable from its checkpoint."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.segmentation.cells import VOXELS_PER_CELL
from core.training.muon import Muon
from core.training.patches import Example, PatchSampler
from core.training.unet import REGIONS, UNet

_STAGES = ((0.55, 64, 4), (0.85, 80, 3), (1.0, 96, 2))
"""Until this share of the steps: the patch's side in mm, and the patches in a step.

Small patches teach appearance cheaply; large ones then add the context of a whole head.
"""
_FREEZE_STATISTICS_FROM = 0.87
_CHECKPOINT_EVERY = 100


def _region_loss(logits: Tensor, targets: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """Return cross-entropy plus soft Dice loss over the known regions, and each region's Dice."""

    def per_region(values: Tensor) -> Tensor:
        channels = values.movedim(1, -1).flatten(1, 3).sum(dim=1)
        return (channels.view(len(values), REGIONS, -1).sum(dim=2) * known).sum(dim=0)

    count = logits.numel() / REGIONS
    probabilities = logits.sigmoid()
    # This has the gradient of cross-entropy, without the cost of its logarithms.
    entropy = logits * (probabilities.detach() - targets)
    smooth = 5e-4 * count
    overlap = 2 * per_region(probabilities * targets) + smooth
    dice = overlap / (per_region(probabilities) + per_region(targets) + smooth)
    return (2 * per_region(entropy) / count + 1 - dice).mean(), dice.detach()


def _loss(network: UNet, sampler: PatchSampler, size: int, batch: int) -> tuple[Tensor, Tensor]:
    patches = [sampler.draw(size) for _ in range(batch)]
    cells, targets = (
        torch.from_numpy(np.stack(arrays)).to(torch.float32, memory_format=torch.channels_last_3d)
        for arrays in ([p.cells for p in patches], [p.targets for p in patches])
    )
    known = torch.from_numpy(np.stack([patch.known for patch in patches]))
    logits, coarse = network.with_coarse(cells)
    shares = targets.movedim(1, -1).unflatten(-1, (REGIONS, VOXELS_PER_CELL)).mean(dim=-1)
    blocks = functional.avg_pool3d(shares.movedim(-1, 1), 2)
    loss, dice = _region_loss(logits, targets, known)
    return loss + 0.3 * _region_loss(coarse, blocks, known)[0], dice


def fit(
    examples: list[Example],
    checkpoint: Path,
    *,
    steps: int,
    threads: int | None,
    log: Callable[[str], None],
) -> UNet:
    """Train for ``steps`` steps in all, going on from ``checkpoint`` if it exists."""
    torch.manual_seed(0)
    torch.set_num_threads(threads or torch.get_num_threads())
    torch.set_flush_denormal(True)
    network = UNet().to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
    kernels = [p for p in network.parameters() if p.ndim == 5 and p.shape[-1] == 3]
    others = [p for p in network.parameters() if p.ndim != 5 or p.shape[-1] != 3]
    optimizers = (
        Muon(kernels, lr=0.016, weight_decay=0.03),
        torch.optim.AdamW(others, lr=0.006, betas=(0.9, 0.98), weight_decay=0.01),
    )
    parts = (network, *optimizers)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["step"]
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
    sampler = PatchSampler(examples, np.random.default_rng(done))
    recent = []
    for step in range(done, steps):
        share = step / steps
        size, batch = next(stage[1:] for stage in _STAGES if share < stage[0])
        for module in network.modules():
            if isinstance(module, nn.BatchNorm3d):
                module.train(share < _FREEZE_STATISTICS_FROM)
        loss, dice = _loss(network, sampler, size, batch)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimizer in optimizers:
            rate = min((step + 1) / 50, 1, (1 - share) / 0.8)
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * rate
            optimizer.step()
        recent.append(dice.tolist())
        if (step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step + 1, "states": [p.state_dict() for p in parts]}, partial)
            partial.replace(checkpoint)
            log(
                "step {}: soft Dice {:.3f} {:.3f} {:.3f}".format(step + 1, *np.mean(recent, axis=0))
            )
            recent.clear()
    trained: UNet = network.eval()
    return trained
