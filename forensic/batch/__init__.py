"""Many captures, each scored on its own, into a folder of reports and tables."""
