"""One reader for each producer; `read.registry` lists them."""
