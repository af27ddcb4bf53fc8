"""A code change is made apart from the person's files, and comes in only at their word."""

import subprocess

import pytest
from browser import link, open_view
from playwright.sync_api import expect

LINES = "".join(f"line {number}\n" for number in range(1, 21))


class Project:
    def __init__(self, clark, model, folder):
        self.clark, self.model, self.folder = clark, model, folder

    def git(self, *args):
        command = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org", *args]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def use(self, tool, **arguments):
        self.model.script = [(tool, arguments), "Done."]
        self.clark.json("ask", "Please fix the code")
        return self.model.requests[-1].messages[-1]["content"]

    def begin(self):
        told = self.use("begin_change")
        assert "show_change" in told, told
        return self.clark.user / "Clark/.changes/project"

    def say(self, text):
        answer = self.clark.json("ask", text)
        assert answer["answered_by"] == "host"
        return answer["text"]

    def files(self):
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        return {str(path): (self.folder / path).read_bytes() for path in paths if path.parts[0] != ".git"}


@pytest.fixture
def project(clark, model, workspace):
    project = Project(clark, model, workspace)
    for name in ("app.txt", "old.txt", "notes.txt"):
        (workspace / name).write_text(LINES)
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Begin")
    return project


def edit(path, old, new):
    path.write_text(path.read_text().replace(f"{old}\n", f"{new}\n"))


def test_a_change_merges_with_uncommitted_edits_and_can_be_undone(project, workspace):
    edit(workspace / "app.txt", "line 4", "mine")
    edit(workspace / "notes.txt", "line 1", "staged")
    project.git("add", "notes.txt")
    before, index = project.files(), project.git("ls-files", "--stage")

    assert "mine" in project.use("read_file", path="app.txt")
    worktree = project.begin()
    project.use("edit_file", path="~/Clark/.changes/project/app.txt", old="line 6\n", new="fixed\n")
    assert "+fixed" in project.use("run_command", command="git diff", folder="~/Clark/.changes/project")
    (worktree / "old.txt").unlink()
    (worktree / "new").mkdir()
    (worktree / "new/it's [phở] $x.bin").write_bytes(b"\0\xff" * 9000)
    assert "app.txt, new/it's [phở] $x.bin, old.txt" in project.use("show_change")
    assert project.files() == before

    assert "Applied" in project.say("Apply it.")
    assert project.files() == {
        "app.txt": LINES.replace("line 4\n", "mine\n").replace("line 6\n", "fixed\n").encode(),
        "notes.txt": before["notes.txt"],
        "new/it's [phở] $x.bin": b"\0\xff" * 9000,
    }
    assert project.git("ls-files", "--stage") == index
    assert not worktree.exists()
    project.say("undo that")
    assert project.files() == before


def test_conflicts_are_named_and_nothing_changes(project, workspace):
    worktree = project.begin()
    for folder, text in ((worktree, "theirs"), (workspace, "mine")):
        edit(folder / "app.txt", "line 5", text)
        (folder / "added.txt").write_text(text)
    edit(worktree / "notes.txt", "line 5", "harmless")
    (worktree / "old.txt").unlink()
    edit(workspace / "old.txt", "line 5", "still wanted")
    project.use("show_change")
    before = project.files()
    assert "old.txt, added.txt, app.txt," in project.say("apply the change")
    assert project.files() == before

    project.git("checkout", ".")
    (workspace / "added.txt").write_text("theirs")
    assert "Đã áp dụng" in project.say("áp dụng đi")
    assert b"harmless" in project.files()["notes.txt"]


def test_only_what_was_shown_is_applied(project):
    worktree = project.begin()
    assert "Nothing has changed" in project.use("show_change")
    (worktree / "app.txt").write_text("shown\n")
    assert "haven't seen" in project.say("apply it")
    project.use("show_change")
    (worktree / "app.txt").write_text("slipped in\n")
    project.use("apply_change")
    assert project.files()["app.txt"] == LINES.encode()
    assert "without the edits" in project.say("apply it")
    assert project.files()["app.txt"] == b"shown\n"


@pytest.mark.parametrize("words", ["discard it", "bỏ thay đổi đi"])
def test_a_discarded_change_leaves_nothing(project, clark, words):
    before, worktree = project.files(), project.begin()
    (worktree / "app.txt").write_text("unwanted")
    assert "already open" in project.use("begin_change")
    project.use("show_change")
    project.say(words)
    assert [path.name for path in worktree.parent.iterdir()] == [".gitignore"]
    assert (project.files(), project.git("worktree", "list").count("\n")) == (before, 1)
    assert clark.json("ask", "apply it")["answered_by"] == "model"


def test_the_diff_outlasts_a_restart_and_a_program_cannot_apply_it(project, clark, context):
    (project.begin() / "app.txt").write_text("a better line\n")
    project.use("show_change")
    clark.start()
    expect(open_view(context, link(clark)).get_by_text("a better line")).to_be_visible()
    clark.send("apply it")
    assert project.files()["app.txt"] == LINES.encode()
    assert "Applied" in project.say("apply it")


def test_the_repositorys_hooks_do_not_run(project, workspace):
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        hook = workspace / ".git/hooks" / name
        hook.write_text(f"#!/bin/sh\ntouch '{workspace}/hooked'\n")
        hook.chmod(0o755)
    (project.begin() / "app.txt").write_text("new\n")
    project.use("show_change")
    assert "Applied" in project.say("apply it")
    assert "hooked" not in project.files()


def test_a_folder_without_history_is_explained(clark, model, workspace):
    project = Project(clark, model, workspace)
    assert "not in a git repository" in project.use("begin_change")
    project.git("init")
    assert "no commit yet" in project.use("begin_change")
