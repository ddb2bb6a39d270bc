"""Teaching the default segmentation network."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from core.segmentation.cells import VOXELS_PER_CELL
from core.training.fit import as_batch
from core.training.patches import Example, PatchSampler
from core.training.unet import UNet

_REGIONS = 3
"""Whole lesion, tumor core and enhancing tumor: nested, so each has its own sigmoid."""
_T1CE, _FLAIR = 1, 3
_STAGES = ((0.55, 64, 4), (0.85, 80, 3), (1.0, 96, 2))
"""Until this share of the steps: the patch's side in mm, and the patches in a step.

Small patches teach appearance cheaply; larger ones then add context.
"""


class GliomaCourse:
    def __init__(self, examples: list[Example], rng: np.random.Generator) -> None:
        self._sampler = PatchSampler(examples, rng)

    @staticmethod
    def network() -> UNet:
        guides = ((_FLAIR,), (_T1CE,), (_T1CE,))
        return UNet(4 * VOXELS_PER_CELL + 4, guides, widths=(16, 32, 64, 96), head_width=24)

    def loss(self, network: UNet, share: float) -> tuple[Tensor, Tensor]:
        size, batch = next(stage[1:] for stage in _STAGES if share < stage[0])
        patches = [self._sampler.draw(size) for _ in range(batch)]
        targets = as_batch([patch.targets for patch in patches])
        known = torch.from_numpy(np.stack([patch.known for patch in patches]))
        logits, coarse = network.with_coarse(as_batch([patch.cells for patch in patches]))
        shares = targets.movedim(1, -1).unflatten(-1, (_REGIONS, VOXELS_PER_CELL)).mean(dim=-1)
        blocks = functional.avg_pool3d(shares.movedim(-1, 1), 2)
        loss, dice = _region_loss(logits, targets, known)
        return loss + 0.3 * _region_loss(coarse, blocks, known)[0], dice


def _region_loss(logits: Tensor, targets: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """Return cross-entropy plus soft Dice loss over the known regions, and each region's Dice."""

    def per_region(values: Tensor) -> Tensor:
        channels = values.movedim(1, -1).flatten(1, 3).sum(dim=1)
        return (channels.view(len(values), _REGIONS, -1).sum(dim=2) * known).sum(dim=0)

    count = logits.numel() / _REGIONS
    probabilities = logits.sigmoid()
    # This has the gradient of cross-entropy, without the cost of its logarithms.
    entropy = logits * (probabilities.detach() - targets)
    smooth = 5e-4 * count
    overlap = 2 * per_region(probabilities * targets) + smooth
    dice = overlap / (per_region(probabilities) + per_region(targets) + smooth)
    return (2 * per_region(entropy) / count + 1 - dice).mean(), dice.detach()
