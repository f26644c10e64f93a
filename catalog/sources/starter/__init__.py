"""The starter catalogue: films recalled by a language model. docs/catalogue.md has its method and checks."""
