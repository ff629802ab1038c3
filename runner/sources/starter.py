"""The pqrig.toml that says what pqrig would assume of a folder, for its owner to edit."""

import textwrap
from collections.abc import Sequence
from typing import Any

import tomli_w

from ...core.errors import InputError
from ...core.source_options import SourceOptions
from .description import Implementation
from .projects.project import NAMES

_SYSTEMS = {name: system for system, name in NAMES.items() if system != "none"}

TEMPLATE = """# pqrig found no interface that it knows. Name the code's own here.
scheme = "my-scheme-128"
headers = ["my_scheme.h"]
success = "zero"                # or "nonzero"
# random = "my_rng(out, bytes)"  # a function of the code's that pqrig is to replace

[sizes]
public_key = "MY_PUBLIC_KEY_BYTES"
secret_key = "MY_SECRET_KEY_BYTES"
signature = "MY_SIGNATURE_BYTES"

[calls]
keygen = "my_keygen(pk, sk)"
sign_detached = "my_sign(sig, &len(sig), m, len(m), sk)"
verify_detached = "my_verify(sig, len(sig), m, len(m), pk)"
"""


def description_of(found: Sequence[Implementation], options: SourceOptions) -> str:
    """Of the implementations that lie in the subject's own folder."""
    if elsewhere := [each.path for each in found if each.path != "." or each.layout == "pqrig"]:
        listed = textwrap.shorten(", ".join(dict.fromkeys(elsewhere)), 200, placeholder=" …")
        raise InputError(
            f"each of its implementations has a folder; give init one of these: {listed}"
        )
    if len(found) == 1:
        return tomli_w.dumps(_settings(found[0], options))
    return tomli_w.dumps({"sets": {each.label: _settings(each, options) for each in found}})


def _settings(implementation: Implementation, options: SourceOptions) -> dict[str, Any]:
    code, api, interface = implementation.code, implementation.api, implementation.scheme.interface
    settings: dict[str, Any] = {
        "scheme": implementation.scheme.name,
        "name": implementation.name,
        "kind": interface.kind,
        "in_place": api.in_place,
        "flags": options.flag,
    }
    if implementation.architecture:
        settings["architecture"] = implementation.architecture
    if system := _SYSTEMS.get(implementation.layout):
        settings |= {"build": system, "build_options": options.build_option}
        settings |= {"library": implementation.library, "defines": options.define}
    elif implementation.layout in ("bare", "NIST"):
        settings |= {"sources": code.units, "defines": code.defines}
    if api.calls:
        labels = {value.size: value.label for value in interface.values.values() if value.label}
        settings |= {
            "calls": api.calls,
            "sizes": {labels[m]: size for m, size in api.sizes.items()},
        }
    if not system and implementation.layout in ("bare", "NIST"):
        settings |= {
            "headers": api.headers,
            "namespace": api.namespace,
            "declare": api.declarations,
        }
    return {key: value for key, value in settings.items() if value or isinstance(value, bool)}
