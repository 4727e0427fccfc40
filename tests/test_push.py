"""Push and pull, on real repos."""

import json
import os
import sys
from pathlib import Path

import pytest
from reviewing import FILE, as_a_git_user, git, held, make, review, reviewing, standings
from support import start, synth, write

from synth import ConversationalGolden, Golden
from synth.dataset.content import Content
from synth.dataset.files import load_goldens, save_goldens
from synth.dataset.verdicts import edited, judged

BRANCH = "goldens/update"


@pytest.fixture(autouse=True)
def repo(clean_room, monkeypatch, tmp_path):
    as_a_git_user(monkeypatch, tmp_path)
    git("init", "--bare", "repo.git")


def push(path=FILE, *args, code=0):
    result = synth("push", path, "--repo", "repo.git", "--json", *args)
    assert result.code == code, result.err
    return result.json


def pull(path=FILE, *args, code=0):
    result = synth("pull", "--repo", "repo.git", "-o", path, "--json", *args)
    assert result.code == code, result.err
    return result.json


def in_repo(ref=BRANCH):
    content = Content(Path("goldens.yaml"), git("-C", "repo.git", "show", f"{ref}:goldens.yaml").encode())
    return {key: golden.answer for key, golden in content.by_id().items()}


def tip():
    return git("-C", "repo.git", "rev-parse", BRANCH)


def change(path, key, answer=None, status="approved"):
    goldens = held(path)
    golden = edited(goldens[key], {"expected_output": answer}, "a") if answer else goldens[key]
    save_goldens(Path(path), list((goldens | {key: judged(golden, status, "a")}).values()))


def approved(path=FILE, count=3, prefix="g"):
    goldens = [Golden(id=f"{prefix}{n}", input=f"{prefix} {n}?", expected_output="Old.") for n in range(count)]
    save_goldens(Path(path), [judged(golden, "approved", "a") for golden in goldens])


def clone_with_main():
    git("clone", "repo.git", "clone")
    write("clone/app.py", "print()\n")
    commit_in_clone()


def commit_in_clone():
    git("-C", "clone", "add", "-A")
    git("-C", "clone", "commit", "-m", "By hand")
    git("-C", "clone", "push", "origin", "HEAD")


def test_only_approvals_that_still_match_are_pushed_and_nothing_new_makes_no_commit():
    make(count=5)
    review(approve=["g0", "g1", "g2"], reject=["g3"])
    text = Path(FILE).read_text(encoding="utf-8")
    write(FILE, text.replace("Answer 1.", "Answer  1. ").replace("Answer 2.", "Another."))
    result = synth("push", FILE, "--repo", "repo.git")
    assert "1 golden: not approved as they now read" in result.err
    assert list(in_repo()) == ["g0", "g1"]
    message = git("-C", "repo.git", "log", "--format=%an%n%B", BRANCH).split()
    assert " ".join(message) == "Zoë Tester Update goldens: 2 added, 0 changed, 0 removed Added: g0 g1"
    first = tip()
    assert (push()["commit"], tip()) == (None, first)


def test_s3_one_edited_answer_changes_only_that_goldens_lines():
    goldens = [Golden(id=f"g{n}", input=f"Πόσο κοστίζει το {n};", expected_output=f"{n}원입니다.") for n in range(20)]
    save_goldens(Path(FILE), [judged(golden, "approved", "a") for golden in goldens])
    before = Path(FILE).read_bytes()
    save_goldens(Path(FILE), load_goldens(Path(FILE)))
    assert (Path(FILE).read_bytes(), "Πόσο".encode() in before) == (before, True)
    push()
    with reviewing() as page:
        page.edit("g7", answer="무료입니다.")
    assert push()["changed"] == ["g7"]
    old, new = (git("-C", "repo.git", "show", f"{BRANCH}{back}:goldens.yaml").split("\n- ") for back in ("~", ""))
    assert [at for at, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]] == [7]
    assert all(line in new[7] for line in ("id: g7\n", "expected_output: 무료입니다.\n"))


def test_a_colleagues_goldens_edits_comments_and_removals_survive():
    clone_with_main()
    approved(count=4)
    push()
    git("-C", "clone", "pull", "origin", BRANCH)
    git("-C", "clone", "switch", "-c", BRANCH)
    first, second, _, fourth = Path("clone/goldens.yaml").read_text().removeprefix("- ").split("\n- ")
    by_hand = "# Ours\n- input: 'By hand?'   # keep\n"
    write("clone/goldens.yaml", f"- {first.replace('Old.', 'Theirs.')}\n# Why\n- {second}\n- {fourth}{by_hand}")
    commit_in_clone()
    change(FILE, "g1", "Mine.")
    change(FILE, "g3", status="rejected")
    assert push()["changed"] == ["g1"]
    assert list(in_repo().values()) == ["Theirs.", "Mine.", None]
    text = git("-C", "repo.git", "show", f"{BRANCH}:goldens.yaml")
    assert (text.endswith(by_hand), "# Why\n- format" in text) == (True, True)
    assert git("-C", "repo.git", "ls-tree", "--name-only", BRANCH).split() == ["app.py", "goldens.yaml"]

    pull(FILE, "--ref", BRANCH)
    assert standings() == ["pending", "approved", "rejected", "rejected", "pending"]
    review(approve=["g0"])
    assert push()["changed"] == ["g0"]


def test_a_golden_changed_on_both_sides_stops_the_push_until_one_side_is_chosen():
    approved()
    push()
    pull("theirs.yaml")
    for path in ("theirs.yaml", FILE):
        for key in ("g0", "g1"):
            change(path, key, path)
    change(FILE, "g2", "Fine.")
    push("theirs.yaml")
    before = tip()
    result = synth("push", FILE, "--repo", "repo.git")
    assert (result.code, tip()) == (1, before)
    assert all(f"in the repo: g{n} (g {n}?)" in result.err for n in (0, 1))
    assert pull(FILE, "--theirs", "g0", code=1)["conflicts"] == ["g1"]
    push(FILE, "--ours", "g1")
    assert list(in_repo().values()) == ["theirs.yaml", FILE, "Fine."]
    pull("theirs.yaml")
    assert [golden.answer for golden in held("theirs.yaml").values()] == list(in_repo().values())


def test_pull_undoes_no_local_review():
    approved(count=4)
    push()
    change(FILE, "g0", status="rejected")
    change(FILE, "g1", "Mine.", "pending")
    change(FILE, "g2", status="pending")
    change(FILE, "g3", status="stale")
    before = Path(FILE).read_bytes()
    pull()
    assert Path(FILE).read_bytes() == before
    assert push()["removed"] == ["g0", "g3"]
    assert in_repo() == {"g1": "Old.", "g2": "Old."}
    change(FILE, "g0")
    assert push()["added"] == ["g0"]


def test_work_goes_on_across_merged_and_abandoned_branches():
    clone_with_main()
    approved()
    push()
    git("-C", "repo.git", "branch", "-M", BRANCH, "main")
    change(FILE, "g0", "Second.")
    assert push()["changed"] == ["g0"]
    assert pull()["ref"] == "main"
    synth("pull", "--repo", "repo.git", "--ref", "ab" * 20).assert_error(2, "no commit", "--ref")
    assert held()["g0"].answer == "Second."
    git("-C", "repo.git", "branch", "-D", BRANCH)
    assert push()["changed"] == ["g0"]
    git("-C", "repo.git", "branch", "-M", BRANCH, "main")
    git("-C", "clone", "pull")
    write("clone/goldens.yaml", Path("clone/goldens.yaml").read_text().replace("Second.", "Third."))
    commit_in_clone()
    assert push()["commit"] is None
    assert (pull()["changed"], held()["g0"].answer) == (["g0"], "Third.")


def test_a_copy_with_no_memory_of_syncing_pushes_its_own_edit_and_spares_a_newer_one():
    approved()
    write("elsewhere/copy.jsonl", Path(FILE).read_bytes())
    change(FILE, "g0", "First.")
    push()
    change("elsewhere/copy.jsonl", "g1", "Second.")
    push("elsewhere/copy.jsonl")
    assert list(in_repo().values()) == ["First.", "Second.", "Old."]


def test_two_clones_that_race_both_land():
    # Neither push may go on until both have read the same tip.
    wait = "touch ../at-$$; for n in $(seq 300); do [ $(ls .. | grep -c ^at-) -ge 2 ] && exit; sleep 0.1; done"
    clone_with_main()
    write("repo.git/hooks/pre-receive", f"#!/bin/sh\n{wait}\n").chmod(0o755)
    for name in "ab":
        git("clone", "repo.git", name)
        approved(f"{name}/set.jsonl", prefix=name)
    racing = [start("push", f"{name}/set.jsonl", "--repo", "repo.git") for name in "ab"]
    assert [(process.communicate()[1], process.returncode) for process in racing] == [("", 0)] * 2
    assert sorted(in_repo()) == ["a0", "a1", "a2", "b0", "b1", "b2"]
    assert (len(list(Path().glob("at-*"))), git("-C", "repo.git", "rev-list", "--count", BRANCH)) == (3, "3\n")


def test_a_working_tree_and_its_index_are_left_alone_and_the_repos_own_identity_is_used():
    clone_with_main()
    git("-C", "clone", "config", "user.name", "At Work")
    write("clone/staged.txt", "staged")
    git("-C", "clone", "add", "staged.txt")
    write("clone/app.py", "unsaved")
    save_goldens(Path(FILE), [ConversationalGolden(scenario="A talk.")])
    review(approve=[synth("check", FILE, "--docs", "clone", "--json").json["goldens"][0]["id"]])

    def state():
        return [Path("clone", name).read_bytes() for name in (".git/index", ".git/HEAD", "app.py")], os.listdir("clone")

    before = state()
    in_a_hook = {"GIT_DIR": os.path.abspath("clone/.git"), "GIT_INDEX_FILE": os.path.abspath("clone/.git/index")}
    assert synth("push", FILE, "--repo", "clone", "--path", "tests/set.csv", env=in_a_hook).code == 0
    synth("push", FILE, "--repo", "clone", "--branch", "main").assert_error(2, "checked out")
    assert state() == before
    assert git("-C", "clone", "show", "--format=%an", "--name-only", BRANCH).split() == ["At", "Work", "tests/set.csv"]


def test_a_dry_run_shows_the_diff_and_changes_nothing():
    approved()
    push()
    change(FILE, "g1", "New\x1b[2J.")
    before = tip()
    result = synth("push", FILE, "--repo", "repo.git", "--dry-run", "--pr")
    assert ("\n-  expected_output: Old.\n+  expected_output: " in result.out, "\x1b" in result.out) == (True, False)
    assert (tip(), push()["changed"]) == (before, ["g1"])


@pytest.mark.parametrize(("tool", "host"), [("gh", "github.example"), ("glab", "gitlab.example")])
def test_a_pull_request_is_opened_through_the_hosts_command(tool, host):
    clone_with_main()
    approved()
    url = f"https://{host}/acme/app.git"
    git("config", "--global", f"url.{Path('repo.git').resolve()}.insteadOf", url)
    called = Path("called.json").resolve()
    program = f"""#!{sys.executable}
import json, os, sys
again = os.path.exists({str(called)!r})
json.dump([*sys.argv[1:], sys.stdin.read()], open({str(called)!r}, "w"))
sys.exit("a pull request already exists: https://{host}/1") if again else print("https://{host}/1")
"""
    write(f"bin/{tool}", program).chmod(0o755)
    env = {"PATH": f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}"}
    assert synth("push", FILE, "--repo", url, "--pr", env=env).out.endswith(f"https://{host}/1\n")
    words = " ".join(json.loads(called.read_text()))
    gh = f"pr create --base main --head {BRANCH} --title Update goldens: 3 added"
    glab = f"mr create --source-branch {BRANCH} --target-branch main --title Update goldens: 3 added"
    assert (words.startswith(gh if tool == "gh" else glab), f"--repo {url}" in words, "g2" in words) == (True,) * 3
    assert synth("push", FILE, "--repo", url, "--pr", "--json", env=env).json["pull_request"] == f"https://{host}/1"
    write(f"bin/{tool}", "#!/bin/sh\necho not logged in >&2\nexit 4\n")
    synth("push", FILE, "--repo", url, "--pr", env=env).assert_error(1, "on their branch", "not logged in")


def test_what_cannot_be_done_is_one_line_and_changes_nothing():
    approved()
    for args, phrase in [
        (["--path", "../out.yaml"], "inside the repo"),
        (["--path", "set.txt"], ".yaml"),
        (["--branch", "a..b"], "branch"),
        (["--ours", "nope"], "nope"),
        (["--repo", "nowhere"], "nowhere"),
    ]:
        synth("push", FILE, "--repo", "repo.git", *args).assert_error(2, phrase)
    synth("pull", "--repo", "repo.git", "-o", "new.jsonl").assert_error(2, "no branch")
    write("repo.git/hooks/pre-receive", "#!/bin/sh\necho protected\nexit 1\n").chmod(0o755)
    synth("push", FILE, "--repo", "repo.git").assert_error(2, "refused", "protected")
    assert (git("-C", "repo.git", "for-each-ref"), Path("new.jsonl").exists()) == ("", False)


def test_a_password_in_the_address_is_neither_shown_nor_kept():
    approved()
    url = "https://me:hunter2@git.example/app.git"
    git("config", "--global", f"url.{Path('repo.git').resolve()}.insteadOf", url)
    result = synth("push", FILE, "--repo", url)
    assert "https://git.example/app.git" in result.out
    assert "hunter2" not in result.out + result.err + Path(f".synth/{FILE}.synced").read_text()


def merge_branch():
    git("-C", "repo.git", "branch", "-M", BRANCH, "main")


def test_what_a_colleague_undid_before_a_merge_is_not_pushed_again_unasked():
    clone_with_main()
    approved()
    push()
    merge_branch()
    change(FILE, "g1", "Mine.")
    change(FILE, "g2", "Kept.")
    save_goldens(Path(FILE), [*held().values(), judged(Golden(id="new", input="New?"), "approved", "a")])
    push()
    pull("theirs.yaml", "--ref", BRANCH)
    change("theirs.yaml", "new", status="rejected")
    change("theirs.yaml", "g1", "Old.")
    push("theirs.yaml")
    merge_branch()
    assert [command(code=1)["conflicts"] for command in (push, pull, push)] == [["g1", "new"]] * 3
    pull(FILE, "--theirs", "new", code=1)
    push(FILE, "--ours", "g1")
    assert in_repo() == {"g0": "Old.", "g1": "Mine.", "g2": "Kept."}
    pull()
    git("-C", "repo.git", "branch", "-D", BRANCH)
    assert (push()["changed"], held()["new"].standing) == (["g1"], "rejected")


def test_the_advice_after_a_push_pulls_from_the_branch_that_it_met():
    clone_with_main()
    approved()
    push()
    merge_branch()
    pull("theirs.yaml")
    change("theirs.yaml", "g0", "Theirs.")
    push("theirs.yaml")
    assert f"synth pull --ref {BRANCH} brings" in synth("push", FILE, "--repo", "repo.git").err
    change(FILE, "g0", "Mine.")
    assert f"pull --ref {BRANCH} --theirs" in " ".join(synth("push", FILE, "--repo", "repo.git").err.split())


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_older_copy_of_the_dataset_does_not_undo_a_colleagues_edit(by_hand):
    approved()
    older = Path(FILE).read_bytes()
    push()
    pull("theirs.yaml")
    if by_hand:
        write("theirs.yaml", Path("theirs.yaml").read_text().replace("Old.", "Theirs.", 1))
        review("theirs.yaml", approve=["g0"])
    else:
        change("theirs.yaml", "g0", "Theirs.")
    push("theirs.yaml")
    pull()
    write(FILE, older)
    assert push(code=1)["conflicts"] == ["g0"]
    pull(FILE, "--theirs", "g0")
    change(FILE, "g0", "Old.")
    assert push()["changed"] == ["g0"]


def test_a_golden_found_stale_in_a_fresh_clone_stays_stale_and_is_removed():
    make(count=2, evidence=[{"source": "a.txt", "quote": "It is gone."}])
    review(approve=["g0", "g1"])
    push()
    git("clone", "--branch", BRANCH, "repo.git", "clone")
    write("docs/a.txt", "Something else.")
    assert synth("check", "clone/goldens.yaml", "--docs", "docs", "--update").code == 1
    pull("clone/goldens.yaml")
    assert standings("clone/goldens.yaml") == ["stale"] * 2
    assert push("clone/goldens.yaml")["removed"] == ["g0", "g1"]


def test_pull_replaces_a_stale_golden_unless_it_was_edited_here():
    approved()
    push()
    pull("theirs.yaml")
    for key, answer in [("g0", None), ("g1", "Mine.")]:
        change("theirs.yaml", key, "Theirs.")
        change(FILE, key, answer, "stale")
    push("theirs.yaml")
    assert pull(code=1)["conflicts"] == ["g1"]
    assert [golden.answer for golden in held().values()] == ["Theirs.", "Mine.", "Old."]
