"""scripts/run, scripts/test and .ci/run, in a copy of the project whose compilers and installers only take notes."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REAL = ["awk", "bash", "cat", "cksum", "cmp", "cp", "cut", "dirname", "env", "git", "grep", "head", "mkdir", "mv"]
REAL += ["readlink", "rm", "sed", "sh"]
PRESENT = ["apt-get", "c++", "cc", "cmake", "espeak-ng", "make", "pactl", "pulseaudio", "shellcheck", "sox", "sudo"]
PRESENT += ["bwrap", "chromium", "curl", "dbus-daemon", "dbus-monitor", "npm"]
CLARK = 'echo "$PWD"; printf "[%s]" "$@"; echo "$(cat) ${RUSTUP_TOOLCHAIN:-}"; exit 7'
VENV_PYTHON = 'case $1 in *.py) echo GGUF >"$2" ;; esac; echo "sees $CLARK_TEST_GGUF $CLARK_CORPORA" >>"$NOTES"'


class Machine:
    """Debian with everything installed, and a user who is not root."""

    def __init__(self, folder: Path) -> None:
        self.home, self.bin, self.project = folder / "home", folder / "bin", folder / "the project"
        self.notes = folder / "notes"
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "NOTES": str(self.notes)}
        for name in ("scripts", ".ci"):
            shutil.copytree(ROOT / name, self.project / name)
        for made in (self.home, self.bin, self.project / "tests"):
            made.mkdir()
        for name in ("tests/requirements.txt", "tests/small_chat_model.py"):
            shutil.copy(ROOT / name, self.project / name)
        (self.project / "Cargo.toml").write_text('rust-version = "1.94"\n')
        for name in REAL:
            (self.bin / name).symlink_to(shutil.which(name))
        for name in [*PRESENT, "pkg-config"]:
            self.fake(name)
        self.fake("cargo", "echo built; cat >/dev/null")
        self.fake("rustc", "echo rustc 1.100.0")
        self.fake("uname", "echo Linux")
        self.fake("id", "echo 1000")
        self.fake("dpkg-query", "echo install ok installed")
        self.fake("python3", '[ "$1" = -c ] || { mkdir -p "$4"; cp -R "$HOME/venv/bin" "$4"; }')
        for name, body in (("python", VENV_PYTHON), ("ruff", ""), ("mypy", "")):
            self.fake(name, body, self.home / "venv/bin")
        self.fake("clark", CLARK, self.project / "target/release")

    def fake(self, name: str, body: str = "", folder: Path | None = None) -> None:
        path = (folder or self.bin) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\necho "{name} $*" >>"$NOTES"\n{body}\n')
        path.chmod(0o755)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.bin / name).unlink()

    def run(self, script: str, *args: str) -> subprocess.CompletedProcess[str]:
        self.notes.write_text("")
        command = [self.project / script, *args]
        return subprocess.run(
            command, cwd=self.home, env=self.env, input="typed", text=True, capture_output=True, check=False
        )

    def calls(self, *starts: str) -> list[str]:
        return [line for line in self.notes.read_text().splitlines() if line.startswith(starts)]


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


def test_run_gives_clark_the_callers_folder_arguments_and_streams(machine):
    result = machine.run("scripts/run", "ask", "two words", "")
    assert (result.returncode, result.stdout) == (7, f"{machine.home}\n[ask][two words][]typed \n")
    assert not machine.calls("sudo", "apt-get", "rustup", "curl")
    (build,) = machine.calls("cargo")
    assert build.startswith("cargo build --release --locked")


def test_run_works_through_a_link_and_passes_features(machine):
    (machine.home / "link").symlink_to(machine.project / "scripts/run")
    machine.env["CLARK_FEATURES"] = "vulkan"
    assert machine.run(str(machine.home / "link")).returncode == 7
    assert "--features vulkan" in machine.calls("cargo")[0]


def test_a_failed_build_does_not_run_an_old_binary(machine):
    machine.fake("cargo", "exit 101")
    assert machine.run("scripts/run").returncode == 101
    assert not machine.calls("clark")


@pytest.mark.parametrize(
    ("manager", "query", "packages"),
    [
        ("apt-get", "dpkg-query", "cmake libclang-dev libasound2-plugins"),
        ("dnf", "rpm", "cmake clang-devel alsa-plugins-pulseaudio"),
        ("pacman", "pacman", "cmake clang alsa-plugins libpulse"),
    ],
)
def test_only_what_is_missing_is_named_and_installed(machine, manager, query, packages):
    machine.remove("apt-get", "cmake", "sox")
    machine.fake(manager)
    machine.fake(query, "exit 1")
    result = machine.run("scripts/run")
    assert f"missing: {packages}\n" in result.stderr
    assert manager in machine.calls("sudo")[-1]
    assert machine.calls("sudo")[-1].endswith(packages)


def test_root_needs_no_sudo(machine):
    machine.remove("espeak-ng", "sudo")
    machine.fake("id", "echo 0")
    assert machine.run("scripts/run").returncode == 7
    assert machine.calls("apt-get install")[0].endswith("--no-remove espeak-ng")


def test_macos_uses_homebrew_without_sudo_or_linux_sound(machine):
    machine.remove("cmake", "sox", "pulseaudio", "pactl")
    machine.fake("uname", "echo Darwin")
    machine.fake("xcode-select")
    machine.fake("brew")
    assert machine.run("scripts/test").returncode == 0
    assert machine.calls("brew", "sudo") == ["brew install cmake sox"]


@pytest.mark.parametrize("absent", ["sudo", "apt-get"])
def test_what_cannot_be_installed_is_named(machine, absent):
    machine.remove("cmake", absent)
    result = machine.run("scripts/run")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith("run this again: cmake\n")


def test_rust_in_the_home_folder_is_preferred_to_an_old_one(machine):
    machine.fake("rustc", "echo rustc 1.63.0")
    machine.fake("rustc", "echo rustc 1.94.1", machine.home / ".cargo/bin")
    machine.fake("rustup")
    assert machine.run("scripts/run").returncode == 7
    assert not machine.calls("rustup")


def test_an_old_rust_gets_a_toolchain_beside_it_once(machine):
    machine.fake("rustc", 'cat "$HOME/rust$RUSTUP_TOOLCHAIN" || echo rustc 1.93.0')
    machine.fake("rustup", 'echo "rustc $3.0" >"$HOME/rust$3"')
    assert machine.run("scripts/run").stdout.endswith("typed \n")
    assert machine.calls("rustup")[0].startswith("rustup toolchain install 1.94")
    assert machine.run("scripts/run").returncode == 7
    assert not machine.calls("rustup")


def test_absent_rust_is_installed_or_the_failure_is_explained(machine):
    (machine.home / "download/bin").mkdir(parents=True)
    for name in ("cargo", "rustc"):
        (machine.bin / name).rename(machine.home / "download/bin" / name)
    machine.fake("curl", "exit 6")
    assert "Rust 1.94 or later could not be installed" in machine.run("scripts/run").stderr
    machine.fake("curl", "echo 'mv $HOME/download $HOME/.cargo'")
    assert machine.run("scripts/run").returncode == 7


@pytest.mark.parametrize(
    ("cpuinfo", "off"),
    [
        ("flags : sse4_2 avx avx2 bmi2 fma f16c", []),
        ("flags : sse4_2 avx f16c", ["GGML_AVX2=OFF", "GGML_BMI2=OFF", "GGML_FMA=OFF"]),
        ("Features : fp asimd", []),
    ],
)
def test_instructions_that_the_cpu_lacks_are_left_out(machine, cpuinfo, off):
    (machine.home / "cpuinfo").write_text(cpuinfo)
    command = ["-c", 'source "$0"; fit_cpu cpuinfo; env', str(machine.project / "scripts/setup.sh")]
    lines = machine.run(str(machine.bin / "bash"), *command).stdout.splitlines()
    assert sorted(line for line in lines if line.startswith("GGML_")) == off


def test_the_environment_and_the_model_are_made_once(machine):
    assert machine.run("scripts/test").returncode == 0
    assert [call.split()[1] for call in machine.calls("cargo")] == ["build", "test"]
    (model,) = (machine.home / ".cache/clark").glob("*.gguf*")
    assert machine.calls("sees")[-1] == f"sees {model} "
    assert machine.run("scripts/test").returncode == 0
    assert machine.calls("python ") == ["python -m pytest tests --numprocesses 2"]
    (machine.project / "tests/requirements.txt").write_text("pytest==1\n")
    machine.run("scripts/test")
    assert machine.calls("python -m pip")


def test_a_failed_model_leaves_no_file(machine):
    machine.fake("python", 'case $1 in *.py) echo GG >"$2"; exit 1 ;; esac', machine.home / "venv/bin")
    assert machine.run("scripts/test").returncode == 1
    assert not list((machine.home / ".cache/clark").glob("*.gguf*"))


def test_ci_lints_every_shell_script_and_fails_with_any_step(machine):
    for command in (["init"], ["add", "scripts", ".ci", "tests"]):
        subprocess.run(["git", *command], cwd=machine.project, env=machine.env, check=True, capture_output=True)
    assert machine.run(".ci/run").returncode == 0
    assert machine.calls("shellcheck") == ["shellcheck .ci/run scripts/run scripts/setup.sh scripts/test"]
    assert machine.calls("python -m pytest")
    for step in ("fmt", "clippy", "test"):
        machine.fake("cargo", f'[ "$1" != {step} ] || [ "$2" = --version ]')
        assert machine.run(".ci/run").returncode == 1


def test_ci_uses_the_corpora_only_if_they_are_there(machine):
    corpora = machine.project.parent / "shared/data"
    machine.run(".ci/run")
    assert machine.calls("sees")[-1].endswith(".gguf ")
    corpora.mkdir(parents=True)
    machine.run(".ci/run")
    assert machine.calls("sees")[-1].endswith(f".gguf {corpora}")
