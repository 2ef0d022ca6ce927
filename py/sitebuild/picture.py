"""The first picture, drawn at build time so that it is there before Python is."""


def first_picture() -> str:
    return ""
