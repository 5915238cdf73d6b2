"""The one door to all of this package for those who do work in a caller's name."""

import time
from collections import defaultdict
from contextlib import AbstractAsyncContextManager, nullcontext
from math import inf

from charkoni_server.fairness.accounts import Account, Accounts
from charkoni_server.fairness.admission import Admission, too_busy
from charkoni_server.fairness.jobs import Job
from charkoni_server.fairness.slots import Slots
from charkoni_server.fairness.turns import Turns
from charkoni_server.identity.caller import Caller, network_of

# The parts of `--max-in-flight` that are kept for callers who are not heavy, and for their moves.
KEPT_FROM_THE_HEAVY = 0.5
KEPT_FOR_MOVES = 0.25
BULKY_AT_ONCE = 4  # of each method


def _tokenless_name(address: str, purpose: str) -> str:
    """Each purpose has its own account, so a flood of one leaves the address's newcomers the rest."""
    return f"{purpose} {network_of(address)}"


class Shares:
    def __init__(self, max_in_flight: int, work_limit: float, is_local: bool) -> None:
        self.accounts = Accounts(work_limit, is_local)
        self.admission = Admission(max_in_flight)
        self.turns = Turns(max_in_flight)
        self._bulky: dict[str, Slots] = defaultdict(lambda: Slots(BULKY_AT_ONCE, max_in_flight, too_busy))

    def job(self, caller: Caller, is_urgent: bool) -> Job:
        """For one call or command."""
        return Job(self.turns, self.accounts.of(caller), is_urgent)

    def tokenless_job(self, address: str, purpose: str) -> Job:
        account = self.accounts.named(_tokenless_name(address, purpose), address=network_of(address))
        return Job(self.turns, account, is_urgent=False)

    def has_tokenless_account(self, address: str, purpose: str) -> bool:
        return self.accounts.has(_tokenless_name(address, purpose))

    def stream_job(self, caller: Caller, is_urgent: bool) -> Job:
        """For the life of a stream, whose many small steps are no costly call."""
        return Job(self.turns, self.accounts.of(caller), is_urgent, free_seconds=inf)

    def background_job(self, account: Account, is_urgent: bool) -> Job:
        """For work that no call asked for, so that all of it counts against the account's budget."""
        return Job(self.turns, account, is_urgent, free_seconds=0)

    def bulky_slot(self, method: str, job: Job, size: int) -> AbstractAsyncContextManager[None]:
        """Held while a large answer is made. Raises `SERVER_BUSY` or `RATE_LIMITED`."""
        if job.account.network is None:
            return nullcontext()
        job.account.check_budget()
        return self._bulky[method].held(job.account.loop, size)

    def admitted(self, job: Job, is_essential: bool = False) -> Admission:
        """A context manager to run the job in. Raises `SERVER_BUSY` or `RATE_LIMITED`."""
        account = job.account
        if account.network is not None:
            if not (job.is_urgent or is_essential):
                account.check_budget()
            if account.is_heavy(time.perf_counter()):
                self.admission.keep_free(KEPT_FROM_THE_HEAVY)
            elif not job.is_urgent:
                self.admission.keep_free(KEPT_FOR_MOVES)
        return self.admission
