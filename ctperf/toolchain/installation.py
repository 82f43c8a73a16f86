"""Finding the binaries and headers that are installed with ctperf."""

from pathlib import Path

from .. import __path__ as package_folders
from ..errors import MissingTool


def installed_file(name: str) -> Path:
    """Return the path of a file that the build puts in the package, such as leaks/ctperf-driver."""
    # An editable install spreads the package over the checkout and the environment.
    for folder in package_folders:
        if (path := Path(folder, name)).exists():
            return path
    raise MissingTool(f"{path.name} has not been built; run `make build`, or install ctperf again")


def include_folder() -> Path:
    """Return the folder to give a compiler's -I, so that it finds <ctperf/declassify.h>."""
    package = Path(__file__).parents[1]
    installed = package / "include"
    return installed if installed.exists() else package.parent / "csrc" / "include"
