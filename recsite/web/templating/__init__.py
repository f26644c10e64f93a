"""Django's template language, rendered sooner: compiled to Python for each language, with memoized parts."""
