"""Gather the course's packages into wheels/, from which `python run.py` installs with no network.

python -m tools.wheels                                          for this computer
python -m tools.wheels --platform windows mac --python 3.12 3.13

Needs only the standard library and pip.
"""

import argparse
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from email import message_from_bytes
from pathlib import Path

try:
    from pip._vendor.packaging import tags
    from pip._vendor.packaging.requirements import Requirement
    from pip._vendor.packaging.utils import canonicalize_name, parse_wheel_filename
except ImportError:
    sys.exit("This needs pip. Run `python -m ensurepip`, or use another Python.")

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = ("requirements.txt", "requirements-langchain.txt")


def _manylinux(machine: str) -> list[str]:
    # pip works out the older tags that a Mac accepts, and not the ones that Linux does.
    return [*(f"manylinux_2_{glibc}_{machine}" for glibc in range(28, 4, -1)), f"manylinux2014_{machine}"]


# os_name, sys_platform, platform_system, platform_machine, and the wheel tags.
PLATFORMS = {
    "windows": ("nt", "win32", "Windows", "AMD64", ["win_amd64"]),
    "mac": ("posix", "darwin", "Darwin", "arm64", list(tags.mac_platforms((13, 0), "arm64"))),
    "mac-intel": ("posix", "darwin", "Darwin", "x86_64", list(tags.mac_platforms((13, 0), "x86_64"))),
    "linux": ("posix", "linux", "Linux", "x86_64", _manylinux("x86_64")),
    "linux-arm": ("posix", "linux", "Linux", "aarch64", _manylinux("aarch64")),
}

# pip's --platform and --python-version choose the files, but a condition such as `os_name == "nt"` is still
# judged by the computer that pip runs on. This is pip with the conditions judged for the target.
_PIP = """
import json, runpy, sys
from pip._vendor.packaging.markers import Marker
target, evaluate = json.loads(sys.argv.pop(1)), Marker.evaluate
Marker.evaluate = lambda self, environment=None, *a, **k: evaluate(self, {**(environment or {}), **target}, *a, **k)
runpy.run_module("pip", run_name="__main__")
"""


@dataclass(frozen=True)
class Target:
    platform: str | None  # None is this computer's
    python: str

    def __str__(self) -> str:
        return f"{self.platform or 'this computer'}, Python {self.python}"

    def markers(self) -> dict[str, str]:
        full = f"{self.python}.0"
        values = {"python_version": self.python, "python_full_version": full, "implementation_version": full}
        if self.platform:
            *system, _ = PLATFORMS[self.platform]
            names = ("os_name", "sys_platform", "platform_system", "platform_machine")
            values |= dict(zip(names, map(str, system), strict=True))
        return values

    def platform_tags(self) -> list[str]:
        return PLATFORMS[self.platform][-1] if self.platform else list(tags.platform_tags())

    def wheel_tags(self) -> set[tags.Tag]:
        version, name = tuple(map(int, self.python.split("."))), "cp" + self.python.replace(".", "")
        return {
            *tags.cpython_tags(version, [name], self.platform_tags()),
            *tags.compatible_tags(version, name, self.platform_tags()),
        }


def course_requirements(tests: bool = False) -> list[str]:
    names = [*REQUIREMENTS, *(["requirements-test.txt"] if tests else [])]
    lines = [line for name in names for line in (ROOT / name).read_text(encoding="utf-8").splitlines()]
    return [text for line in lines if (text := line.split("#")[0].strip()) and not text.startswith("-")]


def download(wanted: Iterable[str], target: Target, folder: Path) -> bool:
    options = ["--dest", str(folder), "--only-binary=:all:", "--python-version", target.python]
    if target.python == "3.15":
        options.append("--ignore-requires-python")  # gepa works there, and does not say so yet
    if target.platform:
        options += [f"--platform={tag}" for tag in target.platform_tags()]
    pip = [sys.executable, "-c", _PIP, json.dumps(target.markers())]
    quietly = ["--quiet", "--disable-pip-version-check"]
    return subprocess.run([*pip, "download", *quietly, *options, *wanted]).returncode == 0


def missing(wanted: Iterable[str], target: Target, folder: Path) -> list[str]:
    """What an install on the target would not find, by the wheels' own metadata.

    It does not ask pip, so it would notice a pip on which the trick in _PIP has stopped working.
    """
    usable = target.wheel_tags()
    wheels = [(*parse_wheel_filename(path.name), path) for path in folder.glob("*.whl")]
    known: dict[tuple[Path, frozenset[str]], set[str]] = {}

    def lacks(path: Path, extras: frozenset[str]) -> set[str]:
        if (path, extras) not in known:
            known[path, extras] = set()  # two packages may need each other
            cases = [target.markers() | {"extra": extra} for extra in ("", *extras)]
            needs = [r for r in _requires(path) if not r.marker or any(map(r.marker.evaluate, cases))]
            known[path, extras] = {name for need in needs for name in unmet(need)}
        return known[path, extras]

    def unmet(need: Requirement) -> set[str]:
        # Any one version will do: the folder may hold a newer one for another target, and pip falls back.
        gaps = [
            lacks(path, frozenset(need.extras))
            for name, version, _, its_tags, path in wheels
            if name == canonicalize_name(need.name)
            and its_tags & usable
            and need.specifier.contains(version, prereleases=True)
        ]
        return min(gaps, key=len, default={f"{need.name}{need.specifier}"})

    needs = [r for r in map(Requirement, wanted) if not r.marker or r.marker.evaluate(target.markers())]
    return sorted({name for need in needs for name in unmet(need)})


def _requires(wheel: Path) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        return list(map(Requirement, message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])))


def _python(text: str) -> str:
    if not re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", text):
        raise argparse.ArgumentTypeError(
            f"{text} is not a version such as 3.12; the course needs 3.11 or newer"
        )
    return text


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.wheels",
        description="Gather the course's packages for an install with no network.",
    )
    parser.add_argument("--platform", nargs="+", choices=PLATFORMS, help="default: this computer's")
    parser.add_argument("--python", nargs="+", type=_python, metavar="3.N", help="default: this Python's")
    parser.add_argument("--tests", action="store_true", help="the test tools too")
    options = parser.parse_args(words)
    pythons = options.python or [f"{sys.version_info.major}.{sys.version_info.minor}"]
    folder, wanted = ROOT / "wheels", course_requirements(options.tests)
    for target in [Target(platform, python) for platform in options.platform or [None] for python in pythons]:
        print(f"{target} ...", flush=True)
        if not download(wanted, target, folder):
            print(
                f"Nothing was gathered for {target}; pip's reason is above. Check your network. If a package "
                "has no wheel for this Python, choose another with --python.",
                file=sys.stderr,
            )
            return 1
        if absent := missing(wanted, target, folder):
            print(
                f"wheels/ lacks {', '.join(absent)} for {target}. Run this on such a computer, with no options.",
                file=sys.stderr,
            )
            return 1
    files = list(folder.glob("*.whl"))
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(
        f"wheels/ is complete: {len(files)} files, {megabytes:.0f} MB. Hand it out inside the course folder."
    )
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command again to finish.")
