"""The limit in the summary, --trace and --report."""
import collections
import json
import os

import html5lib
import pytest

from browser import open_page, table_under
from program import random_texts

WORDS = [f"w{number}" for number in range(200)]
MARKUP = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture
def corpus(docmill):
    docmill.write({f"in/{number}.txt": text
                   for number, text in enumerate(random_texts(1, 60, WORDS))})
    docmill.write({"terms.txt": "\n".join(WORDS)})


def test_a_summary_names_the_limit_that_run_json_holds(docmill, corpus):
    said = docmill("profile in -d terms.txt -o out").stderr
    limit = docmill.result().run["limit"]
    assert f"limited by {limit['reason']}: {limit['advice']}\n" in said
    assert limit["stage"] in limit["reason"] and "--" in limit["advice"]
    assert not {"trace.json", "report.html"} & set(os.listdir(docmill.folder / "out"))


@pytest.mark.sanitized
@pytest.mark.parametrize("ranks, flags", [(None, ""), (6, "--profilers 2 --writers 2"),
                                          (3, "--schedule manager-worker")])
def test_a_trace_agrees_with_run_json_and_changes_no_result(docmill, corpus, ranks, flags):
    result = docmill.profile(f"in -d terms.txt --trace --report {flags}", ranks=ranks)
    assert result.files == docmill.profile("in -d terms.txt", out="plain").files
    events = json.loads((result.path / "trace.json").read_text())["traceEvents"]
    for rank in result.run["ranks"]:
        own = [event for event in events if event["pid"] == rank["rank"] + 1]
        assert own[0]["args"]["name"] == f"rank {rank['rank']} {rank['stage']}"
        for activity in "busy", "starved", "blocked":
            seconds = sum(event["dur"] for event in own if event["name"] == activity) / 1e6
            assert seconds == pytest.approx(rank[f"{activity}_seconds"], abs=1e-3)
    assert all(event.get("ts", 0) >= 0 for event in events)
    assert any(event["ph"] == "C" for event in events)
    assert any(event["name"] == "write" and "bytes_out" in event["args"] for event in events)


@pytest.mark.sanitized
def test_the_report_in_a_browser(docmill, corpus):
    docmill.write({"in/img.txt": "img src=x onerror=alert(1)>&amp; " * 5000,
                   f"in/{MARKUP}.txt.gz": b"\x1f\x8b\x08 damaged",
                   "terms.txt": "\n".join([MARKUP[1:-1], ":-)", *WORDS])})
    result = docmill.profile("in -d terms.txt --report --profilers 2 --exclude '<script>'",
                             ranks=5, status=3)
    page = open_page(result.path / "report.html")
    assert "--exclude <script>" in page.findtext(".//code")
    assert result.run["limit"]["advice"] in page.find_class("verdict")[0].text_content()

    activity, fill = page.find_class("lanes")
    assert [lane.text_content() for lane in activity.xpath("span[small]")] == [
        f"{rank['stage']} {rank['rank']}" for rank in result.run["ranks"]]
    assert len(activity.xpath(".//path[@class='busy']")) == 5
    assert fill.xpath(".//path[@class='fill']")
    steps = {row[0]: row[2] for row in table_under(page, "Supersteps")}
    assert steps["share dictionary"] == "2" and "write" in steps

    totals = collections.Counter(dict(zip(result.terms, result.matrix.sum(axis=0).tolist()[0])))
    top = table_under(page, "Top terms")
    assert top[0][:3] == [MARKUP[1:-1], "5,000", "1"]
    assert [row[1] for row in top] == [f"{total:,}" for _, total in totals.most_common(25)]
    assert sorted(table_under(page, "Problems")) == sorted(
        [problem["severity"], problem["name"], problem["problem"]] for problem in result.problems)
    assert f"in/{MARKUP}.txt.gz" in [problem["name"] for problem in result.problems]


@pytest.mark.sanitized
def test_reports_on_learning(docmill):
    docmill.write({f"in/{label}/{number}.txt": f"the the {word} filler{number}"
                   for label, word in [("<b>", "boat"), ("plain", "land")] for number in range(4)})

    def page_of(command, name):
        docmill(f"{command} --trace --report", ranks=4)
        assert json.loads((docmill.folder / f"{name}trace.json").read_text())["traceEvents"]
        return html5lib.parse((docmill.folder / f"{name}report.html").read_text(), "lxml", False)

    for command, output in ("vocab", "terms.txt"), ("train", "model"):
        page = page_of(f"{command} in -o {output}", f"{output}.")
        assert table_under(page, "Top terms")[0][:3] == ["the", "16", "8"]
    docmill.write({"in/plain/odd.txt": "boat"})
    page = page_of("classify in -m model --evaluate -o out", "out/")
    assert [row[:3] for row in table_under(page, "Confusion matrix")] == [
        ["<b>", "4", ""], ["plain", "1", "4"]]
    assert [row[:2] for row in table_under(page, "Labels")] == [["<b>", "5"], ["plain", "4"]]


@pytest.mark.parametrize("command, path", [
    ("vocab in -o out --report", "out.report.html"),
    ("vocab in -o out --stats stats", "stats.partial"),
    ("train in -o out --trace", "out.trace.json"),
    ("bench in -d terms --repeats 1 --report", "bench.report.html")])
def test_a_users_file_beside_the_output_stays(docmill, command, path):
    mine = "<!DOCTYPE html>\n<html lang=en>\n<title>notes</title>"
    docmill.write({"in/a/1.txt": "sun", "in/b/1.txt": "ice", "terms": "sun", path: mine})
    said = docmill(f"{command} --force", status=1).stderr
    assert said.startswith(f"docmill: {path} exists and is not a docmill")
    assert (docmill.folder / path).read_text() == mine
    (docmill.folder / path).unlink()
    docmill(command)
    docmill(f"{command} --force")
