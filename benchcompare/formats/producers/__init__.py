"""One reader for each producer; `formats.registry` lists them."""
