"""The Olaf character folder, and the catalogue of servos."""

from importlib.resources import files
from pathlib import Path

# Named through a file, since an editable install spreads a package over several folders.
OLAF = Path(str(files(__name__) / "olaf" / "character.yaml")).parent
