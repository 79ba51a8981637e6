"""tools/wheels.py, with real pip and an index of a few tiny wheels made here."""

import os
import sys
import zipfile

import pytest

from tools import wheels
from tools.wheels import Target, missing

NEWER = "3.99"
HERE = f"{sys.version_info.major}.{sys.version_info.minor}"


def wheel(folder, name, *requires, tag="py3-none-any", version="1.0"):
    metadata = [
        f"Name: {name}",
        f"Version: {version}",
        "Provides-Extra: more",
        *(f"Requires-Dist: {r}" for r in requires),
    ]
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as archive:
        archive.writestr(
            f"{name}-{version}.dist-info/METADATA", "\n".join(["Metadata-Version: 2.1", *metadata, ""])
        )
        archive.writestr(f"{name}-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")


@pytest.fixture
def index(tmp_path, monkeypatch):
    folder = tmp_path / "index"
    folder.mkdir()
    needs = [
        'terminal; os_name == "nt"',
        'unix; sys_platform == "linux"',
        f'late; python_version >= "{NEWER}"',
    ]
    wheel(folder, "course", "plain[more]", *needs)
    wheel(folder, "plain", 'extra; extra == "more"', 'unwanted; extra == "test"')
    wheel(folder, "terminal", "colour", tag="py3-none-win_amd64")
    wheel(folder, "unix", tag="py3-none-manylinux_2_17_x86_64")
    for name in ("colour", "extra", "late"):
        wheel(folder, name)
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": folder.as_uri()}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    (tmp_path / "requirements.txt").write_text("# 주석\ncourse==1.0  # why\n", encoding="utf-8")
    (tmp_path / "requirements-langchain.txt").write_text("-r requirements.txt\n", encoding="utf-8")
    monkeypatch.setattr(wheels, "ROOT", tmp_path)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("platform", "python", "special"),
    [("windows", HERE, {"terminal", "colour"}), ("linux", NEWER, {"unix", "late"}), ("mac", HERE, set())],
)
def test_it_gathers_what_the_target_needs_and_not_what_this_computer_does(index, platform, python, special):
    assert wheels.main(["--platform", platform, "--python", python]) == 0
    gathered = {path.name.split("-")[0] for path in (index.parent / "wheels").iterdir()}
    assert gathered == {"course", "plain", "extra"} | special


@pytest.mark.slow
def test_a_failure_leaves_no_half_set_for_run_py_to_install_from(index, capsys):
    next(index.glob("colour-*")).unlink()
    assert wheels.main(["--platform", "windows"]) == 1
    assert "Nothing was gathered for windows" in capsys.readouterr().err
    assert not list(index.parent.glob("wheels/*.whl"))


def test_the_check_follows_conditions_extras_and_tags(index):
    windows, linux = Target("windows", HERE), Target("linux", HERE)
    assert missing(["course"], windows, index) == []
    assert missing(["course>1", "unix"], windows, index) == ["course>1", "unix"]
    for name in ("colour", "extra"):
        next(index.glob(f"{name}-*")).unlink()
    assert missing(["course"], windows, index) == ["colour", "extra"]
    assert missing(["course"], linux, index) == ["extra"]


def test_a_newer_wheel_gathered_for_another_target_is_no_gap(index):
    wheel(index, "plain", "unix", "course", version="2.0")
    assert missing(["course"], Target("windows", HERE), index) == []
    assert missing(["plain>=2"], Target("windows", HERE), index) == ["unix"]


def test_an_incomplete_set_is_reported_even_if_pip_was_content(index, monkeypatch, capsys):
    monkeypatch.setattr(wheels, "download", lambda *_: True)
    assert wheels.main([]) == 1
    assert "lacks course==1.0" in capsys.readouterr().err


@pytest.mark.parametrize("python", ["3.10", "312", "3.12.1"])
def test_a_python_that_will_not_do_is_refused(python, capsys):
    with pytest.raises(SystemExit):
        wheels.main(["--python", python])
    assert "3.11 or newer" in capsys.readouterr().err
