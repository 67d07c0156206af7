"""A team of threads, which take turns. It stands in for workers where their start would take too long."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from threading import Barrier, Lock
from unittest.mock import patch

import torch

from minerai.training.team import Team
from minerai.training.trainer import Trainer


def in_team(size, work):
    """Each member's result."""
    given, everyone, turn = [], Barrier(size, timeout=60), Lock()

    def all_reduce(own):
        given.append(own.clone())
        # Threads share torch's random state, which processes do not.
        state = torch.get_rng_state()
        turn.release()
        try:
            everyone.wait()
            own.copy_(sum(given[-size:]))
            everyone.wait()
        finally:
            turn.acquire()
        del given[:-size]
        torch.set_rng_state(state)

    def member(rank):
        with turn:
            return work(Team(torch.device("cpu"), rank, size))

    with patch("torch.distributed.all_reduce", all_reduce), ThreadPoolExecutor(size) as threads:
        return list(threads.map(member, range(size)))


def training_in_threads(size, watch=lambda done, losses: None):
    """Within this, `minerai.train` runs a team of this size."""

    def run(course):
        courses = [course, *(replace(course, network=deepcopy(course.network)) for _ in range(size - 1))]
        return in_team(size, lambda team: Trainer(courses[team.rank], team).run(watch))[0]

    return patch("minerai.training.runners.local_runner", return_value=run)
