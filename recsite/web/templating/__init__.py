"""Django's template language, rendered sooner: short cuts, translation when compiling, and memoized parts."""
