"""Dictionaries and record files as people save them, read by the whole program."""
import gzip

import pytest

pytestmark = pytest.mark.sanitized

TEXT = "Heavy rain, a pattern of rainfall; no sun"


def counted(docmill, name, content, flags=""):
    docmill.write({name: content, "a.txt": TEXT})
    result = docmill.profile(f"a.txt -d {name} {flags}")
    return list(zip(result.terms, result.rows[0])), result


@pytest.mark.parametrize("name, content", [
    ("d.csv", "\ufeffOur lexicon;\r\n\r\nCategory;Term\r\nwet;rain*\r\ndry;sun\r\n"),
    ("d.dic", "%\r01\twet\r2 dry\r%\rrain*\t\t1\rsun 02\r"),
    ("d.txt", "wet:\n  - rain*\ndry: [sun]\n"),
    ("d.cat", "wet\n\tRAIN* (1)\ndry\n\tSUN (1)\n"),
])
def test_formats_of_categories_agree(docmill, name, content):
    assert counted(docmill, name, content)[0] == [("wet", 2), ("dry", 1)]


@pytest.mark.parametrize("name", ["d.txt", "d.csv"])
def test_unicode_spaces_around_entries_are_trimmed(docmill, name):
    columns, result = counted(docmill, name, "rain\u00a0\n\u00a0\n\u3000sun\nvoilà\n")
    assert columns == [("rain", 1), ("sun", 1), ("voilà", 0)] and not result.problems


def test_a_list_that_opens_like_yaml_is_a_list(docmill):
    assert counted(docmill, "d.txt", "note: [sic]\nsun\n")[0] == [("note: [sic]", 0), ("sun", 1)]


@pytest.mark.parametrize("top, kept", [("Words", []), ("pattern", [("pattern", 1)])])
def test_only_word_or_term_heads_one_column(docmill, top, kept):
    columns, result = counted(docmill, "d.csv", f"{top}\nsun\n")
    assert columns == kept + [("sun", 1)] and len(result.problems) == len(kept)


@pytest.mark.parametrize("content", ["sun*\t2\nsun\t5\n", "sun\t5\nsun*\t2\n",
                                     "s*\t2\nsu*\t5\n", "no s*\t2\nno sun\t5\n"])
def test_the_stricter_of_equally_long_matches_wins(docmill, content):
    assert counted(docmill, "d.txt", content)[0] == [("score", 5)]


def test_hits_are_the_words_of_counted_matches(docmill):
    columns, result = counted(docmill, "d.yml", "a: [a pattern, pattern of]\nb: [pattern]\n")
    assert columns == [("a", 1), ("b", 1)] and result.documents[0]["hits"] == "2"


def test_a_broken_record_costs_only_itself(docmill):
    lines = b'{"id": "x", "text": "sun"}\n\n{"text": \n{"text": "sun\\ud800sun"}'
    docmill.write({"r.jsonl.gz": gzip.compress(lines), "d.txt": "sun"})
    result = docmill.profile("r.jsonl.gz -d d.txt", status=3)
    assert result.names == ["r.jsonl.gz/x", "r.jsonl.gz/4"] and result.rows == [[1], [2]]
    assert [problem["name"] for problem in result.problems] == ["r.jsonl.gz/3"]


def test_rows_of_a_spreadsheet(docmill):
    docmill.write({"r.csv": 'Survey;;\r\nID;Answer;Land\r\n7;"sun;\r\nsun";NO\r\n', "d.txt": "sun"})
    result = docmill.profile("r.csv -d d.txt --text-field answer --keep-field Land")
    assert result.names == ["r.csv/7"] and result.rows == [[2]]
    assert result.documents[0]["Land"] == "NO"


def test_json_read_as_plain_text_draws_a_warning(docmill):
    docmill.write({"r.json": '{"text": "sun"}\n' * 2, "d.txt": "sun"})
    assert "--type jsonl" in docmill.profile("r.json -d d.txt").problems[0]["problem"]
    assert docmill.profile("r.json -d d.txt --type jsonl", out="rows").rows == [[1], [1]]
