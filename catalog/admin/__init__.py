"""The catalogue in Django's admin. Importing a module registers its models."""

from catalog.admin import datasets, marks, movies, names, private_movies  # noqa: F401
