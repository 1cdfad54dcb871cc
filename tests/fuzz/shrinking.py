"""Runs random cases where a crash or a hang does no harm, and makes the failing ones small.

A generator is a module with three functions:

    generate(seed)  gives a case, which can be pickled, and whose `str` is all it takes to repeat it
    check(case)     raises if vecir is wrong; it may return words that describe the run, for a tally
    smaller(case)   yields simpler cases, the boldest first
"""

import multiprocessing
import signal
import time
import traceback
from dataclasses import dataclass
from itertools import islice

# Only a deadlock gets this far: any other hang uses up its CPU time first.
WALL_SECONDS = 600


@dataclass(frozen=True)
class Outcome:
    failure: str | None = None  # "crash", "hang" or an exception's name; shrinking keeps it
    details: str = ""
    words: tuple[str, ...] = ()
    cpu_seconds: float = 0.0


def _serve(connection, check, cpu_seconds):
    while (case := connection.recv()) is not None:
        # Nothing handles SIGPROF, so it ends the process wherever that is stuck.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        start = time.process_time()
        try:
            outcome = Outcome(
                words=tuple(check(case) or ()), cpu_seconds=time.process_time() - start
            )
        except Exception as error:
            outcome = Outcome(type(error).__name__, traceback.format_exc(limit=-2))
        connection.send(outcome)


class Sandbox:
    """Calls `check` in a child process, and starts a new child when one has died."""

    def __init__(self, check, cpu_seconds=20):
        self._arguments = check, cpu_seconds
        self._child = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self._child is not None:
            self._child.kill()
            self._child.join()
            self._connection.close()
            self._child = None

    def _start(self):
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._child = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
        self._child.start()
        theirs.close()

    def run(self, case):
        if self._child is None:
            self._start()
        try:
            self._connection.send(case)
            if self._connection.poll(WALL_SECONDS):
                return self._connection.recv()
            outcome = Outcome("hang", f"no answer in {WALL_SECONDS} s")
        except (EOFError, ConnectionError):
            self._child.join()
            status = self._child.exitcode
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            outcome = Outcome("hang" if status == -signal.SIGPROF else "crash", cause)
        self.stop()
        return outcome


def shrink(case, smaller, fails, most_trials=2000):
    """Follows `smaller` for as long as some case of it still `fails`."""
    seen = {str(case)}
    position, has_shrunk = 0, False
    while True:
        # After a success, go on from the same place: what came before it has just been tried.
        for candidate in islice(smaller(case), position, None):
            if (text := str(candidate)) not in seen:
                if len(seen) > most_trials:
                    return case
                seen.add(text)
                if fails(candidate):
                    case, has_shrunk = candidate, True
                    break
            position += 1
        else:
            if not has_shrunk:
                return case
            position, has_shrunk = 0, False


def without_runs(items):
    """Copies of a list or tuple that lack a run of items: all, each half, and so on down to one."""
    length = len(items)
    while length:
        for start in reversed(range(0, len(items), length)):
            yield items[:start] + items[start + length :]
        length //= 2


def report(sandbox, smaller, case, outcome, most_trials=2000):
    """The smallest case found that fails as this one did, and its failure, as text."""

    def fails(candidate):
        nonlocal outcome
        found = sandbox.run(candidate)
        if found.failure != outcome.failure:
            return False
        outcome = found
        return True

    case = shrink(case, smaller, fails, most_trials)
    return f"{case}\n\n{outcome.failure}: {outcome.details}"


def assert_seeds_pass(generator, seeds):
    """For the tests. Gives the outcomes, or fails with the first bad case, shrunk."""
    outcomes = []
    with Sandbox(generator.check) as sandbox:
        for seed in seeds:
            case = generator.generate(seed)
            outcome = sandbox.run(case)
            if outcome.failure:
                text = report(sandbox, generator.smaller, case, outcome, most_trials=500)
                raise AssertionError(f"seed {seed} fails, and shrinks to:\n{text}")
            outcomes.append(outcome)
    return outcomes
