"""Finding what was added behind a seam, such as the skills."""

import pkgutil
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points


def find_additions(package: str, attribute: str, group: str) -> dict[str, EntryPoint]:
    """By name: the `attribute` of each folder in `package`, and the entry points of `group`.

    Nothing is imported until an entry's `load` is called. A folder wins over an entry point.
    """
    found = {entry.name: entry for entry in entry_points(group=group)}
    for folder in pkgutil.iter_modules(import_module(package).__path__):
        if folder.ispkg:
            target = f"{package}.{folder.name}:{attribute}"
            found[folder.name] = EntryPoint(folder.name, target, group)
    return dict(sorted(found.items()))
