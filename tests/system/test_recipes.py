"""The manual's recipes, run word for word."""
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from program import ENVIRONMENT, MPIRUN, PROGRAM, ROOT, TIMEOUT

RECIPES = (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.split()[0])
def test_recipe(recipe, tmp_path):
    os.symlink(ROOT / "data", tmp_path / "data")
    os.symlink(PROGRAM, tmp_path / "docmill")
    launcher = shlex.join([shutil.which(MPIRUN[0]), *MPIRUN[1:]])
    prelude = f'PATH="$PWD:$PATH"; mpirun() {{ timeout {TIMEOUT} {launcher} "$@"; }}\n'
    blocks = re.findall(r"```(sh|python)\n(.*?)```", recipe, re.DOTALL)
    assert [language for language, _ in blocks] == ["sh", "python"]
    for command in ["bash", "-ec", prelude + blocks[0][1]], [sys.executable, "-c", blocks[1][1]]:
        subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                       check=True, timeout=TIMEOUT)
