"""What each node did in each five minutes, as numbers that say nothing of who, where or when."""
