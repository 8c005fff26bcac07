from repositories import repository  # noqa: F401
