"""Tables of advice or costs, from files and from Python."""
