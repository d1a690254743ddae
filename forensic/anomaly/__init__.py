"""Score node windows with a saved model."""
