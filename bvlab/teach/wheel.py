"""The course's own wheel: the bvlab that is running, with only what is published inside it.

It is packed from the installed files, so it needs no build tool and no network.
"""

import base64
import hashlib
import io
import tomllib
import zipfile
from importlib.metadata import distribution

from bvlab.course.student_copies import wheel_name
from bvlab.teach.fingerprints import LIBRARY


def library_files() -> dict[str, bytes]:
    """The package's own files, without any course."""
    return {
        path.relative_to(LIBRARY.parent).as_posix(): path.read_bytes()
        for path in sorted(LIBRARY.rglob("*"))
        if path.is_file() and not {"__pycache__", "_course"} & {*path.relative_to(LIBRARY).parts}
    }


def wheel(course_files: dict[str, bytes]) -> dict[str, bytes]:
    """The wheel under its name. ``course_files`` are what ``bvlab start`` will give out."""
    installed = distribution("bvlab")
    info = f"bvlab-{installed.version}.dist-info"
    files = library_files() | {f"bvlab/_course/{name}": data for name, data in course_files.items()}
    headers = (installed.read_text("METADATA") or "").partition("\n\n")[0].splitlines()
    files[f"{info}/METADATA"] = "".join(f"{line}\n" for line in _as_now(headers)).encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: bvlab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    lines = [f'"{name}",sha256={_digest(data)},{len(data)}\n' for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*lines, f"{info}/RECORD,,\n"]).encode()
    return {wheel_name(): zipped(files)}


def _as_now(headers: list[str]) -> list[str]:
    """An editable install keeps its first requirements, though its code moves on."""
    if not (path := LIBRARY.parent / "pyproject.toml").exists():
        return headers
    project = tomllib.loads(path.read_text(encoding="utf-8"))["project"]
    kept = [line for line in headers if not line.startswith("Requires-Dist") or "extra ==" in line]
    return kept + [f"Requires-Dist: {requirement}" for requirement in project["dependencies"]]


def zipped(files: dict[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """A zip with no dates in it, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the permissions count
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
