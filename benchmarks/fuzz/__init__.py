"""Feed every parser damaged input, and see that none crashes, hangs or ends in a traceback."""
