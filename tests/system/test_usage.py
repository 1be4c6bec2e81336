"""Mistakes at the command line, and the care taken of OUT."""
import pytest

GOOD = "profile a.txt -d dict.txt -o out"


@pytest.fixture(autouse=True)
def corpus(docmill):
    docmill.write({"dict.txt": "oak", "a.txt": "oak", "in/4711": "oak"})


@pytest.mark.sanitized
@pytest.mark.parametrize("arguments, ranks, advice", [
    ("", None, "docmill --help"),
    ("profil a.txt", None, "`docmill profile`"),
    (f"{GOOD} --reader 2", 3, "--readers?"),
    (f"{GOOD} -format csv", None, "--format?"),
    (f"{GOOD} --format xls", None, "npz|mtx"),
    (f"{GOOD} --min-df 2", None, "docmill vocab"),
    (f"{GOOD} --batch-size 1X", None, "64M"),
    (f"{GOOD} --window 0", None, "at least 1"),
    (f"{GOOD} --encoding klingon", None, "latin-1"),
    (f"{GOOD} --include --force", None, "--include needs a value"),
    (f"{GOOD} --inject drop=1", None, "drop=0.2"),
    (f"{GOOD} --readers 2 --profilers 4", 5, "= 8 ranks"),
    (f"{GOOD} --schedule manager-worker", None, "two ranks"),
    ("profile a.txt -o out", None, "-d DICT"),
])
def test_a_mistake_says_what_to_type(docmill, arguments, ranks, advice):
    said = docmill(arguments, ranks, status=2).stderr
    assert advice in said and said.count("\n") == 1


def test_help_is_shown_once_with_examples(docmill):
    assert docmill("--help", 2).stdout.count("Commands:") == 1
    shown = docmill("profile --help").stdout
    assert "mpirun -n 8 docmill profile" in shown and "--batch-size SIZE" in shown


@pytest.mark.parametrize("arguments, cause", [
    ("in -d dict.txt -o out", "--include"),
    ("missing -d dict.txt -o out", "missing: "),
    ("a.txt -d missing.txt -o out", "missing.txt"),
    ("--files-from missing -d dict.txt -o out", "missing"),
    ("a.txt -d dict.txt -o missing/out", "missing/out"),
])
def test_a_failure_is_said_once_and_leaves_nothing(docmill, arguments, cause):
    said = docmill(f"profile {arguments} -q", 5, status=1).stderr
    assert cause in said and said.count("\n") == 1
    assert not list(docmill.folder.glob("out*"))


def test_force_replaces_only_a_result_and_only_with_a_whole_one(docmill):
    docmill(GOOD)
    assert "--force" in docmill(GOOD, status=1).stderr
    docmill("profile in -d dict.txt -o out --force", status=1)
    assert docmill.result().rows == [[1]]
    docmill.write({"a.txt": "oak oak", "other.partial/notes": "mine"})
    docmill(f"{GOOD}/ --force")
    assert docmill.result().rows == [[2]]
    assert sorted(docmill.result().files) == [
        "documents.csv", "matrix.npz", "problems.csv", "terms.txt"]
    for out in ("in", "other"):
        run = docmill(f"profile a.txt -d dict.txt -o {out} --force", status=1)
        assert "so it stays" in run.stderr
    assert all((docmill.folder / name).exists() for name in ("in/4711", "other.partial/notes"))


def test_progress_can_be_asked_for(docmill):
    assert "documents, " in docmill(f"{GOOD} --quiet --progress").stderr
