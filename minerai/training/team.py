"""Workers that take each step together, each on a batch of its own.

torch's DistributedDataParallel does not fit: NCCL cannot sum the embeddings' sparse gradient, and the
trainer calls the network's parts one by one, not through one `forward`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, distributed, nn


@dataclass(frozen=True)
class Team:
    """One of more than one worker needs torch's default process group."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def gather(self, own: Tensor) -> Tensor:
        """(...) -> (workers, ...)"""
        rows = own.new_zeros(self.size, *own.shape, device=self.device)
        rows[self.rank] = own
        return self._sum(rows)

    def average_gradients(self, parameters: Iterable[nn.Parameter], batches: int) -> None:
        """A weight or an embedding that no worker used keeps no gradient, so the optimiser leaves it be."""
        if self.size == 1:
            return
        weights = list(parameters)
        gradients = [weight.grad for weight in weights]
        layouts = [[one is not None and one.is_sparse == sparse for one in gradients] for sparse in (0, 1)]
        dense, sparse = (
            [weight for weight, used in zip(weights, anywhere, strict=True) if used]
            for anywhere in self._sum(torch.tensor(layouts, dtype=torch.int32, device=self.device)).tolist()
        )
        if dense:
            self._average_dense(dense, batches)
        for weight in sparse:
            self._average_rows(weight, batches)

    def _average_dense(self, weights: list[nn.Parameter], batches: int) -> None:
        own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        means = self._sum(nn.utils.parameters_to_vector(own)).div_(batches)
        for weight, mean in zip(weights, means.split([one.numel() for one in weights]), strict=True):
            weight.grad = mean.view_as(weight)

    def _average_rows(self, weight: nn.Parameter, batches: int) -> None:
        """Only the rows that some worker touched travel."""
        if weight.grad is None:
            own_rows, own_values = weight.new_zeros(0, dtype=torch.long), weight.detach()[:0]
        else:
            gradient = weight.grad.coalesce()
            own_rows, own_values = gradient.indices()[0], gradient.values()
        touched = weight.new_zeros(len(weight), dtype=torch.int32).index_fill_(0, own_rows, 1)
        rows = self._sum(touched).nonzero()[:, 0]
        values = weight.new_zeros(len(rows), *weight.shape[1:])
        values[torch.searchsorted(rows, own_rows)] = own_values
        weight.grad = torch.sparse_coo_tensor(
            rows[None], self._sum(values).div_(batches), weight.shape, check_invariants=False
        )

    def _sum(self, own: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(own)
        return own
