"""Where another machine can install this Synth from. It is not on PyPI, where anyone could take its name."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from synth.dataset.sync.git import ask, without_secrets

# An address goes into a workflow as it is, so it holds nothing that YAML, a shell or GitHub would act on.
_REMOTE = re.compile(r"(?:git\+)?(?:https|ssh)://[\w.~%+:@/-]+")


def install_source() -> str | None:
    """A URL for pip, from what the installer recorded. None if that is only on this machine."""
    record = json.loads(distribution("synth-goldens").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and (folder := Path(url2pathname(urlsplit(url).path))).joinpath(".git").exists():
        origin = ask("-C", str(folder), "config", "remote.origin.url")
        url = re.sub(r"^([\w.-]+@[\w.-]+):/?", r"ssh://\1/", origin)  # pip does not take git's short form
        commit = commit or ask("-C", str(folder), "rev-parse", "HEAD")
    source = without_secrets(f"git+{url}@{commit}" if commit else url)
    return source if _REMOTE.fullmatch(source) else None
