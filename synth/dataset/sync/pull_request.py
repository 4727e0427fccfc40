"""Open a pull request through the host's own command."""

import os
import re
import shutil
import subprocess

from synth.dataset.sync.git import ask, environment, git, without_secrets
from synth.dataset.sync.remote import Remote
from synth.errors import SynthError

GH_NOT_LOGGED_IN = 4


class PullRequestError(SynthError):
    exit_code = 1

    def __init__(self, cause: str) -> None:
        super().__init__(f"The goldens are on their branch, but no pull request was opened: {cause}")


def hosted(address: str) -> str:
    """A pull request for a local clone belongs to the repo that it was cloned from."""
    is_clone = os.path.exists(os.path.join(address, ".git"))
    return (is_clone and ask("-C", address, "config", "remote.origin.url")) or address


def open_pull_request(remote: Remote, branch: str, message: str) -> str | None:
    """Its address, or that of the one that is already open."""
    if not (base := remote.default_branch) or base == branch:
        raise PullRequestError("the repo has no other default branch to merge it into.")
    host = re.match(r"(?:\w+://)?(?:[^@/]*@)?([^:/]*)", remote.name.lower())
    assert host  # the pattern matches any text
    only_glab = "github" not in host[1] and shutil.which("glab") and not shutil.which("gh")
    title, _, body = message.partition("\n\n")
    if "gitlab" in host[1] or only_glab:
        command = ["glab", "mr", "create", "--source-branch", branch, "--target-branch", base, "--title", title]
        command += ["--description", body, "--yes"]
    else:
        command = ["gh", "pr", "create", "--base", base, "--head", branch, "--title", title, "--body-file", "-"]
    if not shutil.which(command[0]):
        raise PullRequestError(f"{command[0]} is not installed. Install it and run this again.")
    # Both find the repo among the remotes of the folder that they run in.
    git("--git-dir", remote.folder, "config", "remote.origin.url", remote.name)
    git("--git-dir", remote.folder, "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    done = subprocess.run(
        [*command, "--repo", remote.name],
        input=body,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        cwd=remote.folder,
        env=environment() | {"GH_PROMPT_DISABLED": "1", "GIT_DIR": remote.folder},
    )
    said = without_secrets(" ".join(f"{done.stderr} {done.stdout}".split()))
    if "No commits between" in said:  # the branch has been merged already
        return None
    if done.returncode and "already exists" not in said:
        hint = " Run gh auth login, or set GH_TOKEN." * (command[0] == "gh" and done.returncode == GH_NOT_LOGGED_IN)
        raise PullRequestError(f"{command[0]} says: {said[:400]}{hint}")
    addresses: list[str] = re.findall(r"https?://\S+", said)
    return addresses[-1] if addresses else said
