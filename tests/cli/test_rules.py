from typer.testing import CliRunner

from forensic.cli.rules import app

RULE = """title: Odd agent
logsource: {category: proxy}
detection:
  odd: {c-useragent: odd}
  condition: odd
sshids:
  examples: {match: {user_agent: Odd}, no_match: {user_agent: even}}
"""


def run(tmp_path, command, text):
    (tmp_path / "odd.yml").write_text(text)
    result = CliRunner().invoke(app, [command, str(tmp_path)])
    return result.exit_code, result.output


def test_list_shows_only_the_given_rules(tmp_path):
    assert run(tmp_path, "list", RULE)[1].splitlines()[1].split() == ["odd", "medium", "http", "-", "Odd", "agent"]


def test_check_names_a_misspelt_column(tmp_path):
    assert run(tmp_path, "check", RULE) == (0, "Sound: 1 of 1 network rules.\n")
    status, output = run(tmp_path, "check", RULE.replace("c-useragent", "useragent"))
    assert status == 1
    assert "odd.yml, line 3: `http` has no column `useragent`; did you mean `user_agent`?" in output


def test_a_failing_example_is_named(tmp_path):
    assert run(tmp_path, "test", RULE) == (0, "Examples: 2 passed, 0 failed.\n")
    status, output = run(tmp_path, "test", RULE.replace("even", "odd"))
    assert status == 1
    assert "FAILED odd, no_match 1" in output
