"""Report templates, installed as `benchcompare.templates`."""
