"""Finding what other packages register, so that a broken one harms only those who ask for it."""

from collections.abc import Callable
from importlib.metadata import EntryPoint, distributions
from typing import Any, NamedTuple

from olaf_core.errors import OlafError, unknown_name


class Offer(NamedTuple):
    """An entry point, and the package that registers it."""

    package: str  # with its version
    point: EntryPoint


class Offers(NamedTuple):
    by_name: dict[str, list[Offer]]
    unreadable: list[str]  # packages whose entry points cannot be read


def find_offers(group: str) -> Offers:
    """Every installed entry point of this group, without importing any.

    `entry_points()` would fail for all packages if one package's list were malformed.
    """
    offers, seen = Offers({}, []), set()
    for package in distributions():
        try:
            points = package.entry_points.select(group=group)
        except (TypeError, ValueError):
            offers.unreadable.append(package.name)
            continue
        if not points or package.name in seen:  # the first on the path hides other copies
            continue
        seen.add(package.name)
        for point in points:
            others = offers.by_name.setdefault(point.name, [])
            if all(other.point.value != point.value for other in others):
                others.append(Offer(f"{package.name} {package.version}", point))
    return offers


def load_plugin(group: str, kind: str, name: str, flaw: Callable[[object], str]) -> Any:
    """Import the entry point `name` of `group`, or raise an `OlafError` that calls it a `kind`.

    `flaw` says what is wrong with the loaded object, or returns an empty text.
    """
    by_name, unreadable = find_offers(group)
    if name not in by_name:
        hints = [f"; the entry points of package {each} cannot be read" for each in unreadable]
        raise OlafError(unknown_name(kind, name, sorted(by_name)) + "".join(hints))
    if len(offers := by_name[name]) > 1:
        packages = " and ".join(offer.package for offer in offers)
        raise OlafError(f"{kind} '{name}' is offered by {packages}; uninstall all but one")
    ((package, point),) = offers
    try:
        plugin = point.load()
        problem = flaw(plugin)
    except (Exception, SystemExit) as error:
        problem = f"{type(error).__name__}: {error}"
    if problem:
        raise OlafError(f"{kind} '{name}' of {package} ({point.value}) is broken: {problem}")
    return plugin
