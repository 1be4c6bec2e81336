"""The measurements as Markdown."""

import os
import re
import statistics
from pathlib import Path

from jobs import Job
from rows import Row

MIB = 1 << 20
MOST_PEAK_MIB, MOST_GROWTH_MIB = 128, 32


def table(header: list[str], lines: list[list[str]]) -> None:
    for cells in header, ["---"] * len(header), *lines:
        print("| " + " | ".join(cells) + " |")
    print()


def machine() -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores. "
          "Seconds of the whole process: the median, then the range and the number of runs.\n")


def spread(job: Job) -> str:
    if job.failure:
        return f"FAILED ({job.failure})"
    if not job.seconds:
        return "not run"
    least, most = min(job.seconds), max(job.seconds)
    return f"{job.median:.2f} ({least:.2f} to {most:.2f}; {len(job.seconds)})"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def speeds(rows: list[Row]) -> bool:
    """Whether every job ran and every check held."""
    lines, sound = [], True
    for row in rows:
        ratio, target, results = "", "", ""
        if row.job.failure or row.other.failure:
            sound = False
        elif row.other.seconds:
            times = row.other.median / row.job.median
            ratio = f"{times:.2f}"
            if row.target:
                target = verdict(f"{row.target:g}", times >= row.target)
            if row.check:
                results = "equal" if row.check(row.job.out, row.other.out) else "**DIFFERENT**"
                sound &= results == "equal"
        lines.append([row.work, spread(row.job), row.against, spread(row.other), ratio, target,
                      results])
    table(["work", "seconds", "against", "seconds", "times as fast", "target", "results"], lines)
    return sound


def peak_mib(job: Job) -> float:
    return max(int(rank["peak_bytes"]) for ranks in job.ranks for rank in ranks) / MIB


def stage_seconds(job: Job, stage: str) -> float:
    return statistics.median(sum(float(rank["cpu_seconds"]) for rank in ranks
                                 if rank["stage"] == stage) for ranks in job.ranks)


def costs(works: list[tuple[str, Job]]) -> None:
    lines = []
    for work, job in works:
        if not job.ranks:
            continue
        size = sum(path.stat().st_size for path in job.files())
        stages = dict.fromkeys(str(rank["stage"]) for rank in job.ranks[0])
        lines.append([work, f"{size / 1e6:.0f}", f"{statistics.median(job.cpu_seconds):.2f}",
                      ", ".join(f"{stage} {stage_seconds(job, stage):.2f}" for stage in stages),
                      f"{peak_mib(job):.0f}"])
    table(["work", "MB on disk", "CPU seconds", "by stage", "largest rank, MiB"], lines)


def memory(small: Job, whole: Job) -> None:
    if not small.ranks or not whole.ranks:
        return
    peak, growth = peak_mib(whole), peak_mib(whole) - peak_mib(small)
    table(["memory", "MiB", "at most"],
          [["largest rank on the text", f"{peak:.0f}",
            verdict(str(MOST_PEAK_MIB), peak <= MOST_PEAK_MIB)],
           ["more than on a sixteenth of it", f"{growth:.0f}",
            verdict(str(MOST_GROWTH_MIB), growth <= MOST_GROWTH_MIB)]])
