"""`gapcheck claims`."""

import textwrap
from typing import Annotated

import typer

from verification._text import nearest


def claims(
    name: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The claim to explain.")
    ] = None,
) -> None:
    """List the claims, or explain one."""
    from verification._topics.profiles import TOPICS, all_claims

    known = {claim.id: claim for claim in all_claims()}
    if name is None:
        width = max(map(len, known))
        for claim in known.values():
            print(f"{claim.id:{width}}  {claim.kind:11}  {claim.statement}")
    elif name in known:
        claim = known[name]
        lines = [("kind", claim.kind), ("statement", claim.statement), ("source", claim.source)]
        if claim.note:
            lines.append(("change" if claim.control_of else "note", claim.note))
        if not isinstance(claim.runs_on, str):
            lines += [("runs on", subject.instance.name) for subject in claim.runs_on]
        lines += [("control", f"{c.id}: {c.note}") for c in known.values() if c.control_of == name]
        lines.append(("check it", f"gapcheck verify --profile standard --only '*{name}*'"))
        print(name, *(f"  {label:10} {text}" for label, text in lines), sep="\n")
    else:
        raise ValueError(f"there is no claim {name!r}{nearest(name, known)}")
    for topic in TOPICS:
        if name is None or known[name].topic == topic.name:
            print("\n" + textwrap.fill(f"{topic.title}: {topic.notation}", 100))
