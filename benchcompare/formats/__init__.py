"""Files to runs: recognise each format and convert it to the model."""
