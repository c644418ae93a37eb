import subprocess
import sys

import pytest

from auditkit.errors import InputError
from auditkit.study.file import load_study

ENDLESS = {
    "aliases": "a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(12)),
    "long text": f"a: &a {'x' * 100_000}\ndrop: [{'*a, ' * 1000}]",
    "itself": "title: &a [*a]",
    "brackets": "title: " + "[" * 100_000,
}
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29));"
    "resource.setrlimit(resource.RLIMIT_CPU, (10, 10)); from auditkit.cli import main; main()"
)


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's.")
@pytest.mark.parametrize("kind", ENDLESS)
def test_yaml_without_end_is_refused_within_a_cap_on_memory_and_time(tmp_path, kind):
    (tmp_path / "study.yml").write_text(ENDLESS[kind])
    ran = subprocess.run([sys.executable, "-c", CAPPED, "run", tmp_path], capture_output=True, text=True)
    assert (ran.returncode, "nests or expands" in ran.stderr) == (2, True)


def test_an_alias_still_repeats_a_list(tmp_path):
    (tmp_path / "study.yml").write_text("target: y\nkeep: &codes [zip, shop]\ncategorical: *codes")
    assert load_study(tmp_path)[0].categorical == ("zip", "shop")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```yaml\ntarget: y\n```", "Remove the ```"),
        ("title:\u00a0Churn\ntarget: y", "no-break spaces"),
        ("target: y\nsplit:\n\tfolds: 3", "not tabs"),
        ("# nothing yet", "is empty"),
        ("#" * 2_000_000, "too large"),
    ],
    ids=lambda value: value[:12],
)
def test_a_study_that_was_pasted_badly_is_told_the_cause(tmp_path, text, message):
    (tmp_path / "study.yml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_study(tmp_path)
