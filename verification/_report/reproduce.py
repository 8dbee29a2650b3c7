"""The command or the call that gives a run again."""

import shlex

from verification._results import Check, LeftOut, Origin, Results


def command(results: Results, replay: Check | LeftOut | None = None) -> str:
    """Return the command or the call that reproduces the run, or that replays one check of it."""
    origin = results.origin or Origin(words=["gapcheck", "verify", "--profile", results.profile])
    options = [("seed", results.seed)]
    if results.trials is not None:
        options.append(("trials", results.trials))
    only = [replay.id] if replay and not results.audit else results.only
    if origin.function:
        keywords = [f"{name}={value}" for name, value in options]
        if only:
            keywords.append(f"only={only!r}")
        return f"{origin.function}({', '.join([*origin.words, *keywords])})"
    flags = [*options, *(("only", pattern) for pattern in only)]
    flags += [("out", "reports/replay")] if replay else []
    return shlex.join([*origin.words, *(w for n, v in flags for w in (f"--{n}", str(v)))])
