"""Short ways to read a run and its figures."""


def codes(run):
    return [finding.code for finding in run.findings]


def messages(run):
    return {finding.code: finding.message for finding in run.findings}


def severities(run):
    return {finding.code: finding.severity for finding in run.findings}


def verdict_of(run):
    return run.to_dict()["verdict"]["text"]


def words(shown):
    """A run's summary, or any text, with no regard to where its lines break."""
    return " ".join(str(shown).split())


def bounds(figure):
    return figure.low, figure.high


def width(figure):
    return figure.high - figure.low
