"""Cases that each put one question to a signature scheme, as ACVP's and Wycheproof's do.

Unlike NIST's .rsp cases they give the random bytes themselves, and signatures are detached.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from ..text import excerpt
from . import from_hexadecimal

Action = Literal["keygen", "sign", "verify"]

SEED_BYTES = 32
"""Of ML-DSA's key seed, and of its signing randomness."""
DETERMINISTIC = bytes(SEED_BYTES)
"""The randomness that makes hedged signing deterministic."""

NEEDS_MU = "the API takes no precomputed mu"


@dataclass(frozen=True)
class SignatureCase:
    parameter_set: str
    label: str
    action: Action
    values: Mapping[str, bytes] = field(repr=False)
    """Inputs and answers, among pk, sk, m, ctx and sig."""
    key_seed: bytes | None = None
    """What randombytes gives to key generation, if the case starts with that."""
    coins: bytes = b""
    """What it gives to signing."""
    valid: bool = True
    """False if the action must be refused."""
    has_bad_secret_key: bool = False
    """That alone makes it invalid, and a signer need not check its own key."""
    internal: bool = False
    """It is for the standard's internal interface, which adds nothing to m."""
    skip_reason: str | None = None
    """Why no implementation can be asked this."""


@dataclass(frozen=True)
class SignatureCases:
    """What a file holds for one parameter set."""

    cases: Sequence[SignatureCase]
    for_other_sets: int


def labelled(number: int, comment: str) -> str:
    comment = excerpt(" ".join(comment.split()), width=80)
    return f"tcId {number} ({comment})" if comment else f"tcId {number}"


def given(**values: bytes | None) -> dict[str, bytes]:
    return {name: value for name, value in values.items() if value is not None}


Hex = Annotated[bytes, BeforeValidator(from_hexadecimal)]


class JsonObject(BaseModel):
    """Part of someone else's format: its keys are in camel case, and it may have more of them."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel)
