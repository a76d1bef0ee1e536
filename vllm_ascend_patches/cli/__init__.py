"""The command line: arguments in, one report out, as text or as JSON."""
