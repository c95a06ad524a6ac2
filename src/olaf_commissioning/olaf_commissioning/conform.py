"""`olaf protocols` and `olaf conform`."""

import json
import sys
import traceback
from dataclasses import dataclass
from typing import Annotated, Any

import tyro

from olaf_commissioning.options import parse
from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.conformance import CHECKS, Breach, check
from olaf_hardware.plugins import find_offers
from olaf_hardware.protocol import ENTRY_POINTS, load_protocol


@dataclass(frozen=True)
class Protocols:
    """List the installed bus drivers. Exits 1 if one is broken."""

    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True)
class Conform:
    """Hold a bus driver to the fault table, on its own emulator. Exits 1 if it fails a check."""

    protocol: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="PROTOCOL")]
    """Its name, as `olaf protocols` lists it."""
    only: Annotated[tuple[str, ...], tyro.conf.arg(metavar="CHECK")] = ()
    """Run only these checks."""
    json: bool = False
    """Print one JSON object."""


def protocols(argv: list[str]) -> int:
    options = parse(Protocols, "protocols", argv)
    by_name, unreadable = find_offers(ENTRY_POINTS)
    rows: list[dict[str, Any]] = []
    for name, offers in sorted(by_name.items()):
        try:
            models, error = load_protocol(name).models, ""
        except OlafError as broken:
            models, error = (), str(broken)
        rows.append({"name": name, "package": offers[0].package, "models": models, "error": error})
    for package in unreadable:
        print(f"the entry points of package {package} cannot be read", file=sys.stderr)
    if options.json:
        print(json.dumps({"protocols": rows}))
    for row in () if options.json else rows:
        print(f"{row['name']:13} {row['package']:17} {row['error'] or ', '.join(row['models'])}")
    return 1 if any(row["error"] for row in rows) else 0


def conform(argv: list[str]) -> int:
    options = parse(Conform, "conform", argv)
    load_protocol(options.protocol)
    for name in options.only:
        if name not in CHECKS:
            raise OlafError(unknown_name("check", name, CHECKS))
    rows = []
    for name in options.only or CHECKS:
        rule, breach = CHECKS[name].__doc__, _breach(options.protocol, name)
        rows.append({"check": name, "rule": rule, "passed": not breach, "breach": breach})
        if not options.json:
            print(f"{'failed' if breach else 'ok':8}{name:15}{rule}", flush=True)
            if breach:
                print(f"{'':23}→ {breach}", flush=True)
    failed = sum(not row["passed"] for row in rows)
    if options.json:
        print(json.dumps({"protocol": options.protocol, "ok": not failed, "checks": rows}))
    else:
        print(f"\n{failed} of {len(rows)} checks failed" if failed else "\nNo check failed")
    return 1 if failed else 0


def _breach(protocol: str, name: str) -> str:
    try:
        check(protocol, name)
    except Breach as breach:
        if breach.__cause__:  # the driver raised, and its author will want to know where
            place = traceback.extract_tb(breach.__cause__.__traceback__)[-1]
            return f"{breach} ({place.filename}, line {place.lineno})"
        return str(breach)
    return ""
