"""The study's outcomes as Markdown."""

import numpy as np
from scipy import stats

FLOOR = 0.92


def in_scope(scenario):
    return scenario.rows >= 100


def is_flagged(cell):
    return np.mean(cell.flagged) >= 0.5


def falls_short(cell, runs):
    """Under the floor beyond simulation error, counting only intervals that carry no flag."""
    missed = np.mean(~np.array(cell.held) & ~np.array(cell.flagged))
    return stats.binom.sf(round(missed * runs) - 1, runs, 1 - FLOOR) < 0.025


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _percent(share):
    return f"{100 * share:.1f}"


def _plain(outcome):
    return {key: cell for key, cell in outcome.of("auto").items() if not is_flagged(cell)}


def _median(outcome):
    return np.median([cell.coverage for cell in outcome.of("auto").values()])


def _headline(outcome, method):
    return {key: cell for key, cell in outcome.of(method).items() if key[1] == outcome.headline}


def _headline_text(outcome, method):
    cells = _headline(outcome, method).values()
    if not cells:
        return ""
    held = np.concatenate([cell.held for cell in cells])
    return f"{_percent(held.mean())} ({np.median([cell.width for cell in cells]):.3f})"


def _width_ratios(outcome):
    auto = outcome.of("auto")
    return [auto[key].width / cell.width for key, cell in _headline(outcome, "classic").items()]


def scenario_table(outcomes):
    rows = []
    for each in outcomes:
        key, lowest = min(
            _plain(each).items(), key=lambda item: item[1].coverage, default=((), None)
        )
        rows.append(
            [
                each.scenario.name,
                f"{each.scenario.rows:,}",
                each.runs,
                each.headline,
                *(_headline_text(each, method) for method in ("auto", "classic", "common")),
                _percent(_median(each)),
                f"{_percent(lowest.coverage)} ({' '.join(key).strip()})"
                if lowest
                else "all flagged",
            ]
        )
    header = ["scenario", "rows", "runs", "metric", "auto", "classic", "common practice"]
    return _table([*header, "all metrics: median", "lowest"], rows)


def claims_table(outcomes):
    rows = []
    for each in outcomes:
        if ("auto", each.headline) in each.claims:
            claims = [each.claims.get((m, each.headline)) for m in ("auto", "classic", "common")]
            rates = {m: np.mean(c) for (method, m), c in each.claims.items() if method == "auto"}
            worst = max(rates, key=rates.get)
            shown = [_percent(np.mean(c)) if c else "" for c in claims]
            name = f"{each.scenario.name}, {each.scenario.rows:,} rows"
            rows.append([name, each.runs, *shown, f"{_percent(rates[worst])} ({worst})"])
    return _table(
        ["scenario", "runs", "auto", "classic", "common practice", "auto: worst metric"], rows
    )


def flagged_table(outcomes):
    rows = []
    for each in outcomes:
        flagged = {key: cell for key, cell in each.of("auto").items() if is_flagged(cell)}
        if flagged:
            names = sorted({metric for _, metric in flagged})
            listed = ", ".join(names) if len(names) <= 6 else f"{len(names)} metrics"
            coverages = [cell.coverage for cell in flagged.values()]
            span = f"{_percent(min(coverages))} to {_percent(max(coverages))}"
            rows.append([f"{each.scenario.name}, {each.scenario.rows:,} rows", listed, span])
    return _table(["scenario", "flagged", "coverage"], rows)


def winner_table(outcomes):
    rows = [
        [each.scenario.name, each.headline, *(f"{e:+.3f}" for e in np.mean(each.winner_errors, 0))]
        for each in outcomes
        if each.winner_errors and each.scenario.name.startswith("CV")
    ]
    return _table(["scenario", "metric", "as estimated", "corrected"], rows)


def summary_table(outcomes):
    judged = [each for each in outcomes if in_scope(each.scenario)]
    cells = [(each, key, cell) for each in judged for key, cell in each.of("auto").items()]
    short = [
        f"{each.scenario.name}: {' '.join(key).strip()} {_percent(cell.coverage)}"
        for each, key, cell in cells
        if falls_short(cell, each.runs)
    ]
    folded = [
        r for each in judged if each.scenario.name.startswith("CV") for r in _width_ratios(each)
    ]
    large = [
        ratio
        for each in judged
        if each.scenario.learners is None and each.scenario.rows == 1000
        for ratio in _width_ratios(each)
    ]
    claims = [np.mean(e.claims[key]) for e in judged if (key := ("auto", e.headline)) in e.claims]
    rows = [
        [
            "coverage of the median scenario",
            "94 to 98",
            _percent(np.median([*map(_median, judged)])),
        ],
        ["coverage of the lowest scenario", "92 or more", _percent(min(map(_median, judged)))],
        [
            f"of {len(cells):,} combinations of scenario, learner and metric, those under 92 "
            "beyond simulation error with no flag",
            "none",
            "; ".join(short) or "none",
        ],
        [
            "median width over Nadeau and Bengio's, cross-validation",
            "1.2 or less",
            f"{np.median(folded):.2f}",
        ],
        [
            "median width over the classic, one test set of 1,000 rows",
            "1.1 or less",
            f"{np.median(large):.2f} (widest {max(large):.2f})",
        ],
        [
            "equal models called different",
            "6 or less",
            f"median {_percent(np.median(claims))}, worst {_percent(max(claims))}",
        ],
    ]
    return _table(["from 100 rows up", "aim", "measured"], rows)


def all_tables(outcomes):
    return {
        "summary": summary_table(outcomes),
        "test-set": scenario_table([each for each in outcomes if each.scenario.learners is None]),
        "resampling": scenario_table([each for each in outcomes if each.scenario.learners]),
        "claims": claims_table(outcomes),
        "flagged": flagged_table(outcomes),
        "winner": winner_table(outcomes),
    }
