"""Certificates, true and forged, and the checker's independence."""

import ast
import hashlib
import json
import math
import sys
from fractions import Fraction as F
from pathlib import Path

import pytest

from tests.verification.certificates import FORMATS, HAIR, sample
from verification import _replay
from verification._replay import enclose, replay, sealed

KINDS = ["alphabet", "partition", "coin", "rare_feature", "memorizing_feature"]


def test_the_checker_imports_nothing_of_the_project():
    imported = set()
    for file in Path(_replay.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add(".." if node.level else node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"pydantic"}
    assert "importlib" not in imported


@pytest.mark.parametrize("kind", KINDS)
def test_the_samples_verify(kind):
    result = replay(FORMATS / f"certificate-1-{kind}.json")
    assert result
    assert result.reason.startswith(f"{sample(kind)['conjecture']} is false")


@pytest.mark.parametrize("kind", KINDS)
def test_the_two_numbers_have_no_slack(kind):
    true = sample(kind)
    low, high = enclose(true)
    floor, ceiling = F(math.floor(low / HAIR)) * HAIR, F(math.ceil(high / HAIR)) * HAIR
    for at_least, at_most, cause in [
        (floor, ceiling, "is false"),
        (floor + HAIR, ceiling, "statistic_at_least is above"),
        (floor, ceiling - HAIR, "bound_at_most is below"),
        (floor, floor, "nothing is refuted"),
    ]:
        claims = {"statistic_at_least": str(at_least), "bound_at_most": str(at_most)}
        result = replay(sealed(true | claims))
        assert cause in result.reason
        assert result.verified == (cause == "is false")


@pytest.mark.parametrize(
    ("kind", "path", "value", "cause"),
    [
        ("alphabet", "witness.rows.0.values.1", "1.001", "outside [0, 1]"),
        ("alphabet", "witness.rows.1.values.0", "0.11", "neighbours (2, 0) and (1, 1)"),
        ("alphabet", "witness.rows.2", ..., "no row for (0, 2)"),
        ("alphabet", "witness.rows", [], "witness.alphabet.rows"),
        ("alphabet", "witness.rows.2.counts", [2, 0], "two rows"),
        ("alphabet", "witness.rows.2.counts", [0, 3], "do not sum to n"),
        ("alphabet", "witness.rows.2.counts", [-1, 3], "counts.0"),
        ("alphabet", "witness.rows.2.values", ["0"], "one value for each"),
        ("alphabet", "witness.symbols", 10**12, "200,000"),
        ("partition", "witness.rows.0.values.2", "-0.1", "outside [0, 1]"),
        ("partition", "gamma", "0.2499", "not stable"),
        ("partition", "witness.rows.0", ..., "no row for (2,)"),
        ("partition", "witness.rows.0.values.0", ..., "exactly the counts [0, 2]"),
        ("partition", "witness.rows.1.parts", [2], "two rows"),
        ("partition", "witness.rows.0.parts", [2, 0], "not a falling partition"),
        ("partition", "n", 31, "n <= 30"),
        ("partition", "C", None, "uses C"),
        ("coin", "witness.unseen_tails.0.1", "1.01", "outside [0, 1]"),
        ("coin", "witness.seen_tails", [[9998, "0.99"], [9999, "0.989"]], "not stable"),
        ("coin", "witness.seen_heads", [[1, "0"], [1, "0"]], "rise strictly"),
        ("coin", "witness.seen_heads", [[10001, "0"]], "within 0..n"),
        ("coin", "witness.seen_heads", [], "seen_heads"),
        ("coin", "witness.bias", "1", "outside (0, 1)"),
        ("coin", "witness.kind", "die", "witness"),
        ("coin", "delta", None, "a tail needs one"),
        ("coin", "delta", "0", "outside (0, 1)"),
        ("rare_feature", "witness.slope", "0.0101", "not stable"),
        ("rare_feature", "witness.slope", "-0.01", "not stable"),
        ("rare_feature", "witness.threshold", 499_999, "threshold"),
        ("rare_feature", "witness.threshold", 10**6, "threshold"),
        ("memorizing_feature", "witness.slope", "0.0101", "not stable"),
        ("memorizing_feature", "witness.slope", "-0.01", "not stable"),
        ("memorizing_feature", "gamma", "0.0099", "not stable"),
        ("memorizing_feature", "witness.slope", "0.0099", "statistic_at_least is above"),
        ("memorizing_feature", "witness.threshold", 499_999, "threshold"),
        ("memorizing_feature", "witness.threshold", 10**6, "threshold"),
        ("memorizing_feature", "witness.threshold", 532_260, "statistic_at_least is above"),
        ("memorizing_feature", "witness.ramp", 98, "statistic_at_least is above"),
        ("memorizing_feature", "delta", "1.001e-6", "statistic_at_least is above"),
        *[("memorizing_feature", "witness.ramp", x, "ramp: ") for x in (0, -1, 99.0, "99", ...)],
        ("memorizing_feature", "witness.kind", "rare_feature", "ramp: "),
        ("rare_feature", "witness.kind", "memorizing_feature", "ramp: "),
        *[("alphabet", "gamma", x, "gamma: ") for x in (0.1, "nan", "1/0", "2", "1e-999999999")],
        *[("alphabet", "n", x, "n: ") for x in ("2", 2.0, True, 0, 10**9 + 1, ...)],
        *[("alphabet", "format", x, "format: ") for x in (0, True, "1", 1.0)],
        *[
            ("alphabet", "conjecture", x, "conjecture: ")
            for x in ("mean < 0", "median <= 0", "moment(0.5) <= 0", "moment(65) <= 0")
        ],
        ("alphabet", "extra\nkey", 1, "extra key"),
    ],
)
def test_resealed_forgeries_are_rejected(kind, path, value, cause):
    parent = forged = sample(kind)
    for step in path.split("."):
        owner, key = parent, int(step) if isinstance(parent, list) else step
        parent = owner[key] if isinstance(owner, list) else owner.get(key)
    if value is ...:
        del owner[key]
    else:
        owner[key] = value
    result = replay(sealed(forged))
    assert not result
    assert cause in result.reason


def test_a_tail_of_probability_exactly_delta_refutes_nothing():
    # The gap is 1/2 with probability 1/4, -3/10 with probability 1/4, and 0 otherwise.
    claim = {"conjecture": "tail <= 0.4", "statistic_at_least": "0.5", "bound_at_most": "0.4"}
    assert replay(sealed(sample("alphabet") | claim | {"delta": str(F(1, 4) - HAIR)}))
    assert "above 0," in replay(sealed(sample("alphabet") | claim | {"delta": "1/4"})).reason


def test_the_digest_covers_everything_and_is_checked_last():
    content = sample("coin")
    assert "sha256" in replay(content | {"note": "altered"}).reason
    assert "not stable" in replay(content | {"gamma": "0.001"}).reason
    digest = hashlib.sha256(rb'{"a":[1,null],"b":"\u03b3"}').hexdigest()
    assert sealed({"b": "γ", "a": [1, None], "sha256": "old"})["sha256"] == digest


def test_a_folder_with_a_bom_and_crlf(tmp_path):
    text = json.dumps(sample("alphabet"), indent=1).replace("\n", "\r\n")
    (tmp_path / "certificate.json").write_bytes(text.encode("utf-8-sig"))
    assert replay(str(tmp_path))


def test_a_duplicate_key_or_a_huge_file_does_not_verify(tmp_path):
    file, text = tmp_path / "certificate.json", json.dumps(sample("alphabet"))
    for data, cause in [
        ('{"n": 3,' + text[1:], "'n' appears twice"),
        (text + " " * 2**25, "20 MB"),
    ]:
        file.write_text(data)
        assert not (result := replay(file))
        assert cause in result.reason


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "missing"),
        (b"{", "not JSON"),
        (b"\xff\x80\x80", "not JSON"),
        (b'{"format": NaN}', "not JSON"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (b'["format"]', "not a certificate"),
        (b"{}", "not a certificate"),
        (b'{"format": 2}', "newer format 2"),
    ],
)
def test_what_is_no_certificate_raises(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "certificate.json").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        replay(tmp_path)
