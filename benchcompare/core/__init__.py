"""The model, settings, units and errors that every other layer shares."""
