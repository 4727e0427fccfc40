"""Find a user's function by its name, and tell when its code has changed."""

import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from synth.errors import InputError
from synth_eval.masking import masked_error


def digest_of_own_code(modules: Iterable[str]) -> str:
    """A changed prompt or retriever is seldom in the file of the function itself."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    # Read statically, since a lazy module loads itself when it is asked for anything.
    files = (inspect.getattr_static(sys.modules.get(name), "__file__", None) for name in sorted(modules))
    digest = hashlib.sha256()
    for file in (Path(each) for each in files if isinstance(each, str)):
        if not any(map(file.is_relative_to, installed)) and file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()


def imported(name: str) -> Callable[..., Any]:
    place, _, attribute = name.rpartition(":")
    is_file = place.endswith(".py")
    sys.path[:0] = {str(Path(place).resolve().parent if is_file else Path.cwd()), str(Path.cwd())} - {*sys.path}
    try:
        module = import_module(Path(place).stem if is_file else place)
        found = reduce(getattr, attribute.split("."), module)
    except (Exception, SystemExit) as error:
        cause = masked_error(f"{type(error).__name__}: {error}")
        raise InputError(f"Cannot load the application {name}: {cause}.") from error
    if not callable(found):
        raise InputError(f"The application {name} is a {type(found).__name__}. Name a function.")
    return found
