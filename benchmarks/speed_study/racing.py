"""Runs rivals in turn on one input, and words the outcome as a line of the table."""

import sys
import time

import numpy as np

HEADER = "| job | input | heldout | peer | ratio | target |\n|" + " --- |" * 6
_LEAST_SECONDS = 0.05  # of one turn; a quick call is repeated to fill it
_PEER_SECONDS = 3.0  # a peer that has used this much after its first turn takes no more
_ROUNDS = 5


def line(*cells, met):
    return f"| {' | '.join(cells)}, {'met' if met else '**missed**'} |"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def _turn(call):
    """The shortest time of a call, the time spent, and the answer."""
    times = []
    while sum(times) < _LEAST_SECONDS:
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
    return min(times), sum(times), answer


def race(job, case, ours, peers, target, tolerance=1e-9):
    """Rivals take turns, so that a busy spell slows all alike, and each one's best time counts."""
    expected = ours()  # also compiles
    own, best, spent = np.inf, {}, dict.fromkeys(peers, 0.0)
    for round_ in range(_ROUNDS):
        own = min(own, _turn(ours)[0])
        for name in [name for name in peers if spent[name] < _PEER_SECONDS]:
            try:
                shortest, total, answer = _turn(peers[name])
            except ImportError as error:
                print(f"{name} is left out: {error}", file=sys.stderr)
                spent[name] = np.inf
                continue
            np.testing.assert_allclose(expected, answer, 0, tolerance, err_msg=f"{job}: {name}")
            best[name] = min(best.get(name, np.inf), shortest)
            spent[name] += total if round_ else 0  # the first also imports, and starts workers
    absent = "".join(f"; {name} is not installed" for name in peers if name not in best)
    if not best:
        return f"| {job} | {case} | {duration(own)} | {absent[2:]} | | {target}×, not measured |"
    fastest = min(best, key=best.get)
    peer, ratio = f"{duration(best[fastest])}, {fastest}{absent}", best[fastest] / own
    times = f"{ratio:#.3g}".removesuffix(".")
    return line(job, case, duration(own), peer, f"{times}×", f"{target}×", met=ratio >= target)


def timed(call, turns=1):
    """The least CPU time of some turns, and the answer."""
    times = []
    for _ in range(turns):
        start = time.process_time()
        answer = call()
        times.append(time.process_time() - start)
    return min(times), answer
