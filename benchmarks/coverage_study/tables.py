"""The study's outcomes as Markdown."""

import numpy as np
from pages import table
from scipy import stats

FLOOR = 0.92
_METHODS = ("auto", "classic", "common")


def in_scope(scenario):
    return scenario.rows >= 100


def is_flagged(cell):
    return np.mean(cell.flagged) >= 0.5


def falls_short(cell, runs):
    """Under the floor beyond simulation error, counting only intervals that carry no flag."""
    missed = np.mean(~np.array(cell.held) & ~np.array(cell.flagged))
    return stats.binom.sf(round(missed * runs) - 1, runs, 1 - FLOOR) < 0.025


def percent(share):
    return f"{100 * share:.1f}"


def rate(events):
    return percent(np.mean(events)) if events else ""


def ratio(value):
    return f"{value:.2f}" if np.isfinite(value) else ""


def _coverage(outcome):
    return np.median([cell.coverage for cell in outcome.of("auto").values()])


def _held(outcome, method="auto"):
    return [held for cell in outcome.ranking(method) for held in cell.held]


def _width(outcome, method="auto"):
    return np.median([cell.over_oracle for cell in outcome.ranking(method)])


def _wild(outcome):
    return np.mean([cell.wild for cell in outcome.ranking()])


def _other_method(outcome, method):
    held = _held(outcome, method)
    return f"{rate(held)} ({ratio(_width(outcome, method))})" if held else ""


def _lowest(outcome):
    plain = {key: cell.coverage for key, cell in outcome.of("auto").items() if not is_flagged(cell)}
    if not plain:
        return "all flagged"
    key = min(plain, key=plain.get)
    return f"{percent(plain[key])} ({' '.join(key).strip()})"


def scenario_table(outcomes, others):
    """`others` holds the heading of each method that is shown beside the default."""
    rows = [
        [
            each.scenario.name + " †" * each.scenario.scant,
            f"{each.scenario.rows:,}",
            each.runs,
            each.headline,
            rate(_held(each)),
            ratio(_width(each)),
            percent(_wild(each)),
            *(_other_method(each, method) for method in others),
            percent(_coverage(each)),
            _lowest(each),
        ]
        for each in outcomes
    ]
    header = ["scenario", "rows", "runs", "metric", "coverage", "width", "wild"]
    header += [f"{heading}: coverage (width)" for heading in others.values()]
    return table([*header, "all metrics: median", "lowest"], rows)


def claims_table(outcomes):
    rows = []
    for each in outcomes:
        if ("auto", each.headline) in each.claims:
            rates = {m: np.mean(c) for (method, m), c in each.claims.items() if method == "auto"}
            worst = max(rates, key=rates.get)
            rows.append(
                [
                    each.scenario.title,
                    *(rate(each.claims.get((m, each.headline))) for m in _METHODS),
                    f"{percent(rates[worst])} ({worst})",
                    *(rate(each.found.get((m, each.headline))) for m in _METHODS[:2]),
                ]
            )
    header = ["scenario", "false claims", "classic", "plain t", "of the worst metric"]
    return table([*header, "power", "classic"], rows)


def flagged_table(outcomes):
    rows = []
    for each in outcomes:
        flagged = {key: cell for key, cell in each.of("auto").items() if is_flagged(cell)}
        if flagged:
            names = sorted({metric for _, metric in flagged})
            listed = ", ".join(names) if len(names) <= 6 else f"{len(names)} metrics"
            coverages = [cell.coverage for cell in flagged.values()]
            span = f"{percent(min(coverages))} to {percent(max(coverages))}"
            rows.append([each.scenario.title, listed, span])
    return table(["scenario", "flagged", "coverage"], rows)


def winner_table(outcomes):
    rows = [
        [each.scenario.name, each.headline, *(f"{e:+.3f}" for e in np.mean(each.winner_errors, 0))]
        for each in outcomes
        if each.winner_errors and each.scenario.name.startswith("CV")
    ]
    return table(["scenario", "metric", "as estimated", "corrected"], rows)


def _power_ratio(outcome):
    """Against the classic test, where that is valid and finds enough to compare."""
    key = ("classic", outcome.headline)
    if not outcome.found.get(key) or np.mean(outcome.claims[key]) > 0.06:
        return np.nan
    classic = np.mean(outcome.found[key])
    return np.mean(outcome.found["auto", outcome.headline]) / classic if classic >= 0.2 else np.nan


def _false_claims(outcome):
    return np.mean(outcome.claims.get(("auto", outcome.headline)) or np.nan)


def _median_and_worst(outcomes, figure, worst, text):
    values = {each.scenario.title: figure(each) for each in outcomes}
    values = {title: value for title, value in values.items() if np.isfinite(value)}
    if not values:
        return ["", "", ""]
    title = worst(values, key=values.get)
    return [text(np.median(list(values.values()))), text(values[title]), title]


def summary_table(judged):
    ample = [each for each in judged if not each.scenario.scant]
    given = [each for each in ample if not each.scenario.learners]
    fitted = [each for each in ample if each.scenario.learners]
    measures = [
        ("coverage", "94 to 98; 92 or more", judged, _coverage, min, percent),
        ("width, one test set", "1.15; 1.5 or less", given, _width, max, ratio),
        ("width, resampling", "1.3; 1.7 or less", fitted, _width, max, ratio),
        ("wild", "under 0.5", ample, _wild, max, percent),
        ("false claims", "6 or less", judged, _false_claims, max, percent),
        ("power over the classic test's", "0.9 or more", given, _power_ratio, min, ratio),
    ]
    rows = [[name, aim, *_median_and_worst(*how)] for name, aim, *how in measures]
    cells = [(each, key, cell) for each in judged for key, cell in each.of("auto").items()]
    short = [
        f"{each.scenario.title}: {' '.join(key).strip()} {percent(cell.coverage)}"
        for each, key, cell in cells
        if falls_short(cell, each.runs)
    ]
    header = ["from 100 rows up", "aim (median; worst)", "median scenario", "worst", "which is"]
    return (
        f"{table(header, rows)}\n\nOf {len(cells):,} combinations of scenario, learner and metric, "
        f"these are under 92 beyond simulation error with no flag: {'; '.join(short) or 'none'}."
    )


def headline(judged):
    """The README's lines."""
    median, worst, _ = _median_and_worst(judged, _coverage, min, percent)
    ample = [each for each in judged if not each.scenario.scant]
    width, widest, _ = _median_and_worst(ample, _width, max, ratio)
    return (
        f"- **Intervals.** In [{len(judged)} simulated scenarios](docs/coverage.md) of 100 rows or "
        f"more, 95% intervals held the\n  truth {median}% of the time in the median scenario and "
        f"{worst}% in the worst. With ten groups and errors\n  or more, they were {width} times as "
        f"wide as an oracle's in the median scenario and {widest} in the worst."
    )


def all_tables(outcomes):
    judged = [each for each in outcomes if in_scope(each.scenario)]
    given = [each for each in outcomes if not each.scenario.learners]
    fitted = [each for each in outcomes if each.scenario.learners]
    return {
        "coverage": headline(judged),
        "summary": summary_table(judged),
        "test-set": scenario_table(given, {"classic": "classic"}),
        "resampling": scenario_table(fitted, {"classic": "classic", "common": "plain t"}),
        "claims": claims_table(outcomes),
        "flagged": flagged_table(outcomes),
        "winner": winner_table(outcomes),
    }
