import pytest

from cpsolve._formats.plan_files import read_plan_file


def test_a_lone_plan_is_written_with_its_cost(cli, tmp_path):
    assert cli("hanoi --engine dfs --output plan").code == 0
    text = "(A:1->2)\n(B:1->3)\n(A:2->3)\n; cost = 3 (unit cost)\n"
    assert (tmp_path / "plan").read_text() == text


def test_several_plans_are_numbered_and_each_passes_check(cli, tmp_path):
    cli("bridge --engine dfs --all-optimal --output plan")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plan.1", "plan.2"]
    for path in tmp_path.iterdir():
        assert path.read_text().endswith("; cost = 17 (general cost)\n")
        assert cli("check bridge --plan-file", path).code == 0


def test_no_plan_writes_no_file(cli, tmp_path):
    assert cli("hanoi --engine dfs --horizon 2 --output plan").code == 11
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "move"),
    [
        ("(walk a b)", "walk a b"),
        ("  walk a b ; why", "walk a b"),
        ("0.001: ( walk  a b ) [1.0] ; (why)", "walk a b"),
        ("(wait )", "wait"),
        ("(pour(0,1))", "pour(0,1)"),
        ("(1,2)", "(1,2)"),
        ("((1,2))", "(1,2)"),
        ("(a;b)", "a;b"),
        ("a;b", "a;b"),
    ],
)
def test_lines_as_planners_and_people_write_them(line, move, tmp_path):
    (tmp_path / "plan").write_bytes(f"\ufeff; a plan\r\n\r\n{line}\r\n; cost = 1\r\n".encode())
    labels = ["walk a b", "wait", "pour(0,1)", "(1,2)", "a;b"]
    assert read_plan_file(tmp_path / "plan", labels) == [(3, move)]
