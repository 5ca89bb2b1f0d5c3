"""The command line: arguments, progress and printing, with one file a verb."""
