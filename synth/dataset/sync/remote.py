"""A repo, read and written through a scratch repo of our own, so that nobody's working tree or index is touched."""

import os
import re
import tempfile
from pathlib import Path, PurePosixPath
from typing import Self

from synth.dataset.content import Content, check_size, format_of
from synth.dataset.files import content_to_change
from synth.dataset.spellings import Notice
from synth.dataset.sync.git import GitError, ask, git, without_secrets
from synth.errors import InputError

# What says who the user is and how they connect. CI systems and work accounts set these in a repo's own config.
_PERSONAL = re.compile(
    r"(?:user|author|committer|credential|http|url|gpg|ssh)\.|core\.(?:sshcommand|askpass)\n|commit\.gpgsign"
)


def address_of(repo: str) -> str:
    """`repo` is a folder, the name of one of the working folder's remotes, or a URL."""
    if os.path.isdir(folder := os.path.expanduser(repo)):
        return os.path.realpath(folder)
    if ":" not in repo and not (repo := ask("config", f"remote.{repo}.url") or ""):
        raise InputError(f"--repo {folder} is not a folder, a remote or a URL. git remote -v lists the remotes.")
    return os.path.realpath(repo) if os.path.isdir(repo) else repo


def _inside_repo(path: str) -> str:
    inside = PurePosixPath(path.replace("\\", "/"))
    if inside.is_absolute() or {"..", ".git"} & {part.lower() for part in inside.parts} or not path.isprintable():
        raise InputError(f"--path must be a file inside the repo, such as tests/goldens.yaml, and {path} is not.")
    format_of(Path(inside))
    return str(inside)


class Remote:
    def __init__(self, address: str, path: str) -> None:
        self.address = address
        self.name = without_secrets(address)
        self.path = _inside_repo(path)
        self.default_branch: str | None = None
        self.tips: dict[str, str] = {}

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="synth-git-")
        self.folder = self._scratch.name
        git("init", "--quiet", "--bare", "--template=", self.folder)
        self._env = {"GIT_DIR": self.folder, "GIT_LITERAL_PATHSPECS": "1"}
        self._borrow_settings()
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def look(self) -> None:
        """Learn where its branches and tags now are."""
        try:
            listing = self._text("ls-remote", "--symref", "--", self.address, "HEAD", "refs/heads/*", "refs/tags/*")
        except GitError as error:
            raise InputError(
                f"Cannot reach the repo {self.name}. Check --repo and your access to it. {error}"
            ) from error
        self.tips = {name: tip for tip, name in re.findall(r"^([0-9a-f]+)\t(.+)$", listing, re.M)}
        head = re.search(r"^ref: refs/heads/(.+)\tHEAD$", listing, re.M)
        self.default_branch = head[1] if head and "HEAD" in self.tips else None

    def tip(self, branch: str) -> str | None:
        return self.tips.get(f"refs/heads/{branch}")

    def full_name(self, ref: str) -> str | None:
        """Of a branch, a tag or a commit id. None if the repo has no such branch or tag."""
        names = (name for name in (f"refs/heads/{ref}", f"refs/tags/{ref}", ref) if name in self.tips)
        return next(names, ref if re.fullmatch("[0-9a-f]{40}", ref) else None)

    def has_checked_out(self, branch: str) -> bool:
        listing = ask("-C", self.address, "worktree", "list", "--porcelain") if os.path.isdir(self.address) else ""
        return f"branch refs/heads/{branch}" in listing.splitlines()

    def fetch(self, ref: str) -> str:
        self._run("fetch", "--quiet", "--no-tags", "--depth=1", "--", self.address, ref)
        return self._text("rev-parse", "FETCH_HEAD^{commit}")

    def read(self, commit: str | None, notice: Notice) -> Content | None:
        entry = self._text("ls-tree", "--long", commit, "--", self.path) if commit else ""
        if not entry:
            return None
        mode, _, blob, size = entry.split()[:4]
        if not mode.startswith("100"):
            raise InputError(f"{self.path} in {self.name} is a link or a folder. Name a file with --path.")
        label = Path(f"the repo's {self.path}")
        check_size(label, int(size))
        return content_to_change(label, self._run("cat-file", "blob", blob), notice)

    def tree_with(self, parent: str | None, content: bytes) -> str:
        blob = self._text("hash-object", "-w", "--stdin", data=content)
        self._run("read-tree", parent or "--empty")
        self._run("update-index", "--add", "--cacheinfo", "100644", blob, self.path)
        return self._text("write-tree")

    def diff(self, parent: str | None, tree: str) -> str:
        return self._run("diff-tree", "--patch", parent or self._text("mktree"), tree).decode(errors="replace")

    def commit(self, parent: str | None, tree: str, message: str) -> str:
        if not ask("var", "GIT_COMMITTER_IDENT", env=self._env):
            raise InputError("git does not know who you are. Set user.name and user.email with git config.")
        signed = ["-S"] * (ask("config", "--type=bool", "commit.gpgsign", env=self._env) == "true")
        return self._text("commit-tree", *signed, *(["-p", parent] if parent else []), tree, data=message.encode())

    def push(self, commit: str, branch: str) -> None:
        self._run("push", "--quiet", "--", self.address, f"{commit}:refs/heads/{branch}")

    def _borrow_settings(self) -> None:
        own = set(ask("config", "--list", "-z", env=self._env).split("\0"))
        folders = [self.address, "."] if os.path.isdir(self.address) else ["."]
        entries = (entry for folder in folders for entry in ask("-C", folder, "config", "--list", "-z").split("\0"))
        borrowed = [entry for entry in dict.fromkeys(entries) if entry not in own and _PERSONAL.match(entry)]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for number, entry in enumerate(borrowed, first):
            key, has_value, value = entry.partition("\n")
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value if has_value else "true"}
        self._env["GIT_CONFIG_COUNT"] = str(first + len(borrowed))

    def _run(self, *args: str, data: bytes = b"") -> bytes:
        return git(*args, data=data, env=self._env)

    def _text(self, *args: str, data: bytes = b"") -> str:
        return os.fsdecode(self._run(*args, data=data)).strip()
