"""Each engine with one of its levers switched off."""
