"""Users' text, made safe for a terminal or a report."""


def one_line(text: str) -> str:
    """With each control character spelled out, line breaks too, so that it cannot forge a line."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def printable(text: str) -> str:
    """The same for each line of a text whose line breaks are our own."""
    return "\n".join(map(one_line, text.split("\n")))
