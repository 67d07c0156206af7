"""The training loop, for the whole network or for heads on a frozen encoder, alone or in a team."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from minerai.models.network import Network
from minerai.models.pairs import WindowMaker
from minerai.models.torch_runtime import to_tensors
from minerai.places import Place
from minerai.training.checkpoint import Checkpoint
from minerai.training.examples import UNKNOWN_TAG, Examples
from minerai.training.metrics import RunSummary, WorkerSummary
from minerai.training.recipe import Recipe
from minerai.training.schedule import Batch
from minerai.training.team import Team

# Pair losses are summed and divided by a constant, so that a pair in a crowded batch counts no less.
_TYPICAL_PAIRS = 32

Watcher = Callable[[int, dict[str, float]], None]
"""Is told how many batches are done, and the recent losses by name."""


@dataclass(frozen=True)
class Course:
    """All that a worker needs."""

    network: Network
    recipe: Recipe
    corpora: Mapping[str, Examples]
    batches: Sequence[Batch]
    checkpoint: Place


class Trainer:
    """In each step the team takes the next batches, one a worker, and applies their mean gradient."""

    def __init__(self, course: Course, team: Team) -> None:
        self.network, self.recipe, self.corpora = (
            course.network.to(team.device),
            course.recipe,
            course.corpora,
        )
        self.batches, self.team, self.device = course.batches, team, team.device
        self._checkpoint = course.checkpoint
        self._history: list[float] = []
        self._window_makers = {
            (name, head): WindowMaker(examples.pieces, examples.entities, targets.task)
            for name, examples in self.corpora.items()
            for head, targets in examples.heads.items()
        }
        # A team takes fewer steps, with less noise in each. For Adam, the square root makes up for that.
        self._pace = sqrt(team.size)
        self._optimisers = self._make_optimisers()

    @property
    def done(self) -> int:
        """Counted in batches, so that a team of another size can go on from a checkpoint."""
        return len(self._history)

    def run(self, watch: Watcher) -> RunSummary:
        """Train to the end, from the checkpoint if there is one."""
        if self._checkpoint.exists():
            self._restore()
        self.network.train()
        self.network.encoder.train(not self.recipe.freeze_encoder)
        if self.done == 0:
            self._pretrain_discriminator()
        own_batches = len(self.batches[self.done + self.team.rank :: self.team.size])
        recent: dict[str, float] = {}
        watch(self.done, recent)
        for together in self._steps(self.batches[self.done :]):
            for name, loss in self._update(together).items():
                recent[name] = 0.98 * recent.get(name, loss) + 0.02 * loss
            watch(self.done, recent)
            due = self.done % self.recipe.checkpoint_steps < len(together) or self.done == len(self.batches)
            if due and self.team.rank == 0:
                self._save()
        self.network.eval()
        return self._summary(own_batches)

    def _steps(self, batches: Sequence[Batch]) -> Iterator[Sequence[Batch]]:
        return (batches[first : first + self.team.size] for first in range(0, len(batches), self.team.size))

    def _own(self, together: Sequence[Batch]) -> Batch | None:
        """The last step may have no batch for some workers."""
        return together[self.team.rank] if self.team.rank < len(together) else None

    def _make_optimisers(self) -> list[torch.optim.Optimizer]:
        network, recipe = self.network, self.recipe
        # A step touches a few hundred of the embeddings; updating them all would take a tenth of its time.
        network.encoder.pieces.sparse = True
        sparse = [one.weight for one in network.modules() if isinstance(one, nn.Embedding) and one.sparse]
        body = _without(network.encoder.transformer.parameters(), sparse)
        groups: list[dict[str, Any]] = [
            {"params": body, "lr": recipe.encoder_rate},
            {"params": _without(network.parameters(), [*sparse, *body]), "lr": recipe.head_rate},
        ]
        optimisers = [
            torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
            torch.optim.SparseAdam(sparse, lr=recipe.embedding_rate, eps=1e-6),
        ]
        for group in (group for optimiser in optimisers for group in optimiser.param_groups):
            group["peak"] = group["lr"]
        return optimisers

    def _update(self, together: Sequence[Batch]) -> dict[str, float]:
        """Take one step, and give this worker's losses."""
        # Seeding by batch makes a resumed run equal an unbroken one.
        torch.manual_seed(self.recipe.seed + self.done + self.team.rank)
        share, warm_up = (self.done + len(together) / 2) / len(self.batches), self.recipe.warm_up
        rate = self._pace * (share / warm_up if share < warm_up else (1 - share) / (1 - warm_up))
        for group in (group for optimiser in self._optimisers for group in optimiser.param_groups):
            group["lr"] = group["peak"] * rate
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
            losses = dict(self._losses(batch)) if (batch := self._own(together)) else {}
        if (total := sum(losses.values(), torch.zeros((), device=self.device))).requires_grad:
            total.backward()
        self.team.average_gradients(self.network.parameters(), len(together))
        dense = [weight for group in self._optimisers[0].param_groups for weight in group["params"]]
        nn.utils.clip_grad_norm_(dense, 1.0)
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
        self._history += self.team.gather(total.detach())[: len(together)].tolist()
        return {name: loss.item() for name, loss in losses.items()}

    def _losses(self, batch: Batch) -> Iterator[tuple[str, Tensor]]:
        examples = self.corpora[batch.corpus]
        states = self._encode(batch)
        (tags,) = self._tensors([examples.tags[examples.pieces.of(batch.sentences)]])
        if (tags != UNKNOWN_TAG).any():
            loss = nn.functional.nll_loss(
                self.network.tagger(states).flatten(0, 1), tags.flatten(), reduction="sum"
            )
            yield "tagger", self.recipe.tagging_weight * loss / len(states)
        adversarial = []
        for head, log_probabilities, shared, allowed in self._classify(batch, states):
            likelihoods = log_probabilities.masked_fill(~allowed, -torch.inf).logsumexp(dim=1)
            yield head, -likelihoods.sum() / _TYPICAL_PAIRS
            if self._adversarial:
                adversarial.append(self._discriminator_loss(head, shared) * len(shared) / _TYPICAL_PAIRS)
        if adversarial:
            yield "adversary", self.recipe.adversarial_weight * torch.stack(adversarial).sum()

    def _encode(self, batch: Batch) -> Tensor:
        frames = self.network.piece_maker.frame(self.corpora[batch.corpus].pieces.take(batch.sentences))
        states: Tensor = self.network.encoder(
            *self._tensors([frames.ids, frames.shapes, frames.places, frames.mask])
        )
        return states

    def _classify(self, batch: Batch, states: Tensor) -> Iterator[tuple[str, Tensor, Tensor, Tensor]]:
        examples, admtl = self.corpora[batch.corpus], self.network.admtl
        random = np.random.default_rng([self.recipe.seed, self.done + self.team.rank])
        place_in_batch = np.empty(len(examples.pieces.ids), np.int64)
        place_in_batch[examples.pieces.of(batch.sentences)] = np.arange(len(states))
        for head, targets in examples.heads.items():
            chosen = np.flatnonzero(np.isin(examples.entities.sentence[targets.pairs[:, 0]], batch.sentences))
            if len(chosen := random.permutation(chosen)[: self.recipe.batch_pairs]):
                windows = self._window_makers[batch.corpus, head].windows(targets.pairs[chosen])
                inputs = self._tensors(windows._replace(places=place_in_batch[windows.places]))
                log_probabilities, shared = admtl(head, admtl.project(head, states), *inputs)
                yield head, log_probabilities, shared, *self._tensors([targets.allowed[chosen]])  # type: ignore[misc]

    @property
    def _adversarial(self) -> bool:
        admtl = self.network.admtl
        return bool(admtl.discriminator and admtl.shared and admtl.shared.project.weight.requires_grad)

    def _discriminator_loss(self, head: str, shared: Tensor) -> Tensor:
        assert self.network.admtl.discriminator
        task = torch.full((len(shared),), list(self.network.manifest.heads).index(head), device=self.device)
        return nn.functional.cross_entropy(self.network.admtl.discriminator(shared), task)

    def _pretrain_discriminator(self) -> None:
        """The discriminator learns alone first, so that the reversed gradient starts out meaningful."""
        if not (self._adversarial and self.network.admtl.discriminator):
            return
        torch.manual_seed(self.recipe.seed + self.team.rank)
        weights = list(self.network.admtl.discriminator.parameters())
        optimiser = torch.optim.Adam(weights, lr=self.recipe.head_rate * self._pace)
        for together in self._steps(self.batches[: self.recipe.discriminator_steps]):
            with torch.no_grad():
                batch = self._own(together)
                outputs = list(self._classify(batch, self._encode(batch))) if batch else []
            for head, _, shared, _ in outputs:
                self._discriminator_loss(head, shared).backward()
            self.team.average_gradients(weights, len(together))
            optimiser.step()
            optimiser.zero_grad()

    def _tensors(self, arrays: Iterable[np.ndarray]) -> list[Tensor]:
        return to_tensors(arrays, self.device)

    def _save(self) -> None:
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        Checkpoint(self._history, self.network.state_dict(), optimisers).save(self._checkpoint)

    def _restore(self) -> None:
        saved = Checkpoint.load(self._checkpoint)
        self._history = saved.losses
        self.network.load_state_dict(saved.network)
        for optimiser, state in zip(self._optimisers, saved.optimisers, strict=True):
            optimiser.load_state_dict(state)

    def _summary(self, own_batches: int) -> RunSummary:
        checksum = 0
        for weight in self.network.parameters():
            checksum = zlib.crc32(weight.numpy(force=True).tobytes(), checksum)
        workers = self.team.gather(torch.tensor([own_batches, checksum])).tolist()
        return RunSummary(
            loss=fmean(self._history[-ceil(self.done / 10) :]),
            workers=[WorkerSummary(batches=batches, weights=f"{crc:08x}") for batches, crc in workers],
        )


def _without(weights: Iterable[Tensor], others: Iterable[Tensor]) -> list[Tensor]:
    left_out = set(others)
    return [weight for weight in weights if weight not in left_out]
