"""The `mwu` command. Each module parses, calls and prints."""
