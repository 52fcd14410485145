"""`psilab render` to a 1920x1080 MP4, at the clip's own length or at each of the given ones."""

import json
import sys
import tempfile

import av

from benchmarks.commands import run


def measure(preset: str, *lengths: str) -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        run("render", preset, "-o", f"{folder}/warm.png")  # so that the kernels are compiled
        for options in [["--seconds", length] for length in lengths] or [[]]:
            seconds, megabytes = run("render", preset, "-o", f"{folder}/a.mp4", "--size", "1920x1080", *options)
            with av.open(f"{folder}/a.mp4") as clip:
                length = clip.duration / av.time_base
            figures |= {
                f"seconds_for_{length:.1f}_s": seconds,
                f"times_its_length_for_{length:.1f}_s": seconds / length,
                f"peak_megabytes_for_{length:.1f}_s": megabytes,
            }
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
