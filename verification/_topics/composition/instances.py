"""The compositions and their pieces as instances of the harness."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from estimators import Composition, Encrypermute, TwoAlgorithmComposition, random_points
from verification._instances.protocols import Column
from verification._instances.simple import EVENT, Enumerated, Repeated
from verification._measuring.overfit import (
    coin_overfit,
    collision_law,
    membership_overfit,
    point_bits,
    read_as_points,
)
from verification._results import Parameters
from verification._text import instance_name

_OVERFIT = Column(0, 2)


def together(scheme: Composition | TwoAlgorithmComposition, prefix: bool = True) -> Repeated:
    """Publish everything, decode, and count the points missed. Without `prefix`, it is guessed."""

    def trial(rng: np.random.Generator) -> dict[str, float]:
        while len(set(points := random_points(scheme.n, rng))) < scheme.n:
            pass  # the claim is about distinct points
        outputs = scheme.publish(points, rng)
        if not prefix:
            guess = random_points(scheme.n, rng)[: scheme.prefix_length]
            outputs = replace(outputs, prefix=tuple(guess))
        decoded = scheme.decode(outputs)
        return {
            "missed": sum(a != b for a, b in zip(points, decoded, strict=True)),
            "overfit": float(membership_overfit(points, decoded)),
        }

    if isinstance(scheme, Composition):
        head, rest = "copies", f"{len(scheme.copies)} copies of Encrypermute"
    else:
        head, rest = "ciphertext", "one ciphertext"
    label = (
        f"the first {scheme.prefix_length} points and {rest}" if prefix else f"{rest}, no prefix"
    )
    params = {"n": scheme.n, "alpha": scheme.alpha}
    name = instance_name(f"prefix_and_{head}" if prefix else f"{head}_alone", params)
    columns = {"missed": Column(0, scheme.n), "overfit": _OVERFIT}
    chunk = 10 if prefix else 2
    return Repeated(
        name,
        params | {"bits": scheme.bits, "published": label},
        columns,
        trial,
        chunk,
        5e-6 * scheme.n,
    )


def _alone(
    head: str,
    label: str,
    params: Parameters,
    guess: Callable[[list[int], np.random.Generator], Sequence[int]],
) -> Repeated:
    """Overfit with the points that `guess` reads out of one piece's output."""

    def trial(rng: np.random.Generator) -> dict[str, float]:
        points = random_points(params["n"], rng)
        return {"overfit": float(coin_overfit(points, guess(points, rng)))}

    described = params | {"bits": point_bits(params["n"]), "published": label}
    return Repeated(
        instance_name(head, params), described, {"overfit": _OVERFIT}, trial, 50, 1e-6 * params["n"]
    )


def encrypermute_alone(n: int, k: int, pad: bool = True) -> Repeated:
    """The analyst reads the output as if it had no pad."""
    piece = Encrypermute(n=n, k=k, pad=pad)
    return _alone(
        "encrypermute" if pad else "encrypermute_without_pad",
        f"one Encrypermute with k = {k:,}" + ("" if pad else ", without its pad"),
        {"n": n, "k": k},
        lambda points, rng: read_as_points(piece.publish(points, rng), piece.t, piece.bits),
    )


def prefix_alone(n: int, alpha: float) -> Repeated:
    m = Composition(n=n, alpha=alpha).prefix_length
    return _alone("prefix", f"the first {m} points", {"n": n, "m": m}, lambda points, _: points[:m])


def ciphertext_alone(n: int) -> Repeated:
    """The analyst reads the ciphertext as if it were plain."""
    scheme = TwoAlgorithmComposition(n=n)

    def guess(points: list[int], rng: np.random.Generator) -> list[int]:
        [ciphertext] = scheme.publish(points, rng).ciphertexts
        return read_as_points(ciphertext, n - scheme.prefix_length, scheme.bits)

    return _alone("ciphertext_read_as_plain", "one ciphertext", {"n": n}, guess)


def all_orders(pad: bool = True) -> Enumerated:
    params = {"n": 5, "k": 4, "t": 1, "bits": 3}
    law = Encrypermute(**params, pad=pad).dependence_law
    name = instance_name("all_orders" if pad else "all_orders_without_pad", params)
    return Enumerated(name, params, {"distance": Column(0, 1)}, law)


def collisions(n: int, bits: int | None = None) -> Enumerated:
    params = {"n": n, "bits": bits or point_bits(n)}
    law = functools.partial(collision_law, **params)
    return Enumerated(instance_name("uniform_points", params), params, {"collision": EVENT}, law)
