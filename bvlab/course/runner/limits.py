"""What one notebook is given, and may use."""

from base64 import b64encode
from dataclasses import dataclass, field

MB = 1_000_000
MAX_PROCESSES = 32
MAX_RESTARTS = 40
# Variables that hold the numerical libraries to one thread, for workers that run side by side.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Limits:
    """Times are seconds spent computing or asleep. Waiting for a busy processor does not count."""

    cell_seconds: float = 30
    answer_seconds: float = 30
    notebook_seconds: float = 600
    memory_mb: int = 2000
    output_mb: int = 10
    disk_mb: int = 200

    def describe(self, exceeded: str) -> str:
        """Why a worker was stopped, as the end of a sentence about the code that it ran."""
        return {
            "memory": f"needed more than {self.memory_mb} MB of memory",
            "output": f"produced more than {self.output_mb} MB of output",
            "disk": f"wrote more than {self.disk_mb} MB of files",
            "processes": f"started more than {MAX_PROCESSES} processes",
        }.get(exceeded, "crashed Python, or made it quit")


@dataclass(frozen=True)
class Supplies:
    """What a notebook finds when it starts: data files in base 64, and its homework's seal."""

    files: dict[str, str] = field(default_factory=dict)
    sealed: str = ""

    @classmethod
    def of(cls, files: dict[str, bytes], sealed: str = "") -> "Supplies":
        return cls({name: b64encode(data).decode() for name, data in files.items()}, sealed)


@dataclass(frozen=True)
class Sizes:
    """The most that one file, and a whole zip, may unpack to."""

    file_mb: int = 100
    zip_mb: int = 2000
