"""What the catalogue tells the layers above it."""

from django.dispatch import Signal

movies_arrived = Signal()  # A load of films is complete.
genre_renamed = Signal()  # With `old` and `new`, the Genre before and after
training_wanted = (
    Signal()
)  # With `progress`. The receiver trains before it returns, or raises ValidationError.
