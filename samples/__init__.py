"""Small captures of our own making, and the code that writes them."""
