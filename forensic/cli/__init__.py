"""Commands: arguments in, one library call, exit status out."""
