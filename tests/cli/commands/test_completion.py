"""Tab completion."""

from helpers import run


def test_shell_completion():
    assert "_CARDODDS_COMPLETE" in run("completion", "zsh").stdout
    for typed, offered in [
        ("seka simulate --max", "plain,--max-bet"),
        ("seka odds --rules sv", "plain,svara"),
        ("ukrainian simulate -s loo", "plain,lookahead"),
        ("seka compare odds agg", "plain,aggressive"),
        ("seka compare odds my", "file,my"),
    ]:
        env = {"COMP_WORDS": f"cardodds {typed}", "COMP_CWORD": str(len(typed.split()))}
        assert run(env=env | {"_CARDODDS_COMPLETE": "bash_complete"}).stdout == offered + "\n"
