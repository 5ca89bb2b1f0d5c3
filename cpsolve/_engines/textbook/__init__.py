"""The searches of the textbook (Russell and Norvig), written to be read and watched."""
