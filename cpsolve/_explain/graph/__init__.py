"""The state graph: explored (space), arranged for the eye (picture), and written out."""
