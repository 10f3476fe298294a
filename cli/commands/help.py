"""The layout of `--help`: commands grouped by purpose, and rules apart from other options."""

import click

# A command that is not named here is listed last, under `_OTHER`.
_SECTIONS = {
    "Games": ("golf", "seka"),
    "Scores and odds": ("score", "odds", "equity"),
    "Simulation": ("simulate", "compare", "deal"),
    "Advice and practice": ("advise", "review", "stats", "play"),
    "Strategies": ("strategies", "solve", "exploit"),
    "For your own app": ("bot", "export", "check", "audit"),
}
_OTHER = "Other commands"
_MAX_SUMMARY = 200  # characters; a long summary is wrapped rather than cut short


def examples(*commands: str) -> str:
    """Return an epilog that shows these command lines, each without the leading `cardodds`."""
    lines = [f"  cardodds {command}" for command in commands]
    return "\b\nExamples:\n" + "\n".join(lines)  # \b keeps click from rewrapping them


class SectionedGroup(click.Group):
    """A group whose help lists its commands under headings."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each section that has any of this group's commands."""
        summaries = {}
        for name in self.list_commands(ctx):
            if command := self.get_command(ctx, name):
                summaries[name] = command.get_short_help_str(_MAX_SUMMARY)
        width = max(map(len, summaries))  # so that the sections line up
        for title, names in {**_SECTIONS, _OTHER: tuple(summaries)}.items():
            rows = [(name.ljust(width), summaries.pop(name)) for name in names if name in summaries]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


class CommandWithRules(click.Command):
    """A command whose help lists the flags named in `rule_names` under their own heading."""

    rule_names: tuple[str, ...] = ()

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the command's own options, and then the rules."""
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Rules": []}
        for parameter in self.get_params(ctx):
            row = parameter.get_help_record(ctx)
            if row and isinstance(parameter, click.Option):  # the usage line shows the arguments
                title = "Rules" if parameter.name in self.rule_names else "Options"
                sections[title].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
