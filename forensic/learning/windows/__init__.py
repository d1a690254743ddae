"""Train the model that scans use, from captures and logs."""
