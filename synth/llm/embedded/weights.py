"""Get a model's GGUF file: already here, or downloaded and converted once."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from synth.errors import InputError, ProviderError
from synth.observer import Observer

_WANTED = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_CONVERTED_SHARE = 0.32


def ensure_gguf(name: str, observer: Observer) -> Path:
    if name.lower().endswith(".gguf"):
        file = Path(name).expanduser()
        if not file.is_file():
            raise InputError(f"The model file {name} does not exist.")
        return file
    folder = Path(os.environ.get("SYNTH_MODELS_DIR") or user_cache_path("synth") / "models")
    stem = "".join(letter if letter.isalnum() or letter in "-_." else "--" for letter in name)
    target = folder / f"{stem}.gguf"
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / f"{stem}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            observer.notice(f"Waiting for another command that is setting up {name}.")
        with lock:
            if not target.exists():
                _build(name, folder / f"{stem}.partial", target, observer)
        lock.release(force=True)
    return target


def _build(repo: str, scratch: Path, target: Path, observer: Observer) -> None:
    """All work happens in `scratch`, and `target` appears by one rename, so an interruption breaks nothing."""
    from synth.llm.embedded.convert import convert

    _download(repo, scratch, observer)
    converted = scratch / "converted"
    convert(scratch, converted, lambda done, total: observer.progress("Converting", done, total))
    with converted.open("r+b") as file:
        os.fsync(file.fileno())
    converted.replace(target)
    shutil.rmtree(scratch)


def _download(repo: str, scratch: Path, observer: Observer) -> None:
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub import errors

    from synth.llm.embedded.convert import family

    try:
        listed = [file.rfilename for file in hub.model_info(repo, timeout=30).siblings or []]
        weights = [name for name in listed if name.endswith(".safetensors") and "/" not in name]
        if "config.json" not in listed or not weights:
            raise InputError(f"{repo} has no safetensors weights. For a GGUF file, use local:path/model.gguf.")
        sizes = {
            name: hub.get_hf_file_metadata(hub.hf_hub_url(repo, name), timeout=30).size or 0
            for name in listed
            if name in _WANTED or name in weights
        }
        family(json.loads(Path(hub.hf_hub_download(repo, "config.json", local_dir=scratch)).read_bytes()))
        total = sum(sizes.values())
        _announce(repo, total, scratch, observer)
        done = 0
        for name, size in sizes.items():
            hub.hf_hub_download(repo, name, local_dir=scratch, tqdm_class=_bar(observer, done, total))
            done += size
        observer.progress("Downloading", total, total, _gigabytes(total))
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(f"The hub has no public model called '{repo}'. Check the name.") from error
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        cause = str(error).strip().partition("\n")[0][:120]
        raise ProviderError(
            f"Cannot download {repo} from {hub.constants.ENDPOINT} ({cause}). "
            "Check the connection and run this again, or name another model with --model."
        ) from error


def _announce(repo: str, total: int, scratch: Path, observer: Observer) -> None:
    for leftover in [*scratch.rglob("*.incomplete"), scratch / "converted"]:
        leftover.unlink(missing_ok=True)
    needed = total * (1 + _CONVERTED_SHARE) - sum(file.stat().st_size for file in scratch.glob("*.safetensors"))
    if shutil.disk_usage(scratch).free < needed:
        raise ProviderError(
            f"Setting up {repo} needs {_gigabytes(needed)} free in {scratch.parent}. "
            f"Make room, or set SYNTH_MODELS_DIR."
        )
    observer.notice(
        f"Downloading {repo} once: {_gigabytes(total)}, "
        f"of which about {_gigabytes(total * _CONVERTED_SHARE)} stays in {scratch.parent}."
    )


def _bar(observer: Observer, before: int, total: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0))

        def display(self, *_: Any, **__: Any) -> None:
            done = min(before + int(self.n), total - 1)
            observer.progress("Downloading", done, total, f"{_gigabytes(done)} of {_gigabytes(total)}")

    return Bar


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"
