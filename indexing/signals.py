"""What indexing tells the apps above it, which it may not import."""

from django.dispatch import Signal

# Sent with a `video` and its new `survey`. The receiver stores that, converts all that was
# measured in the old times, and replaces every forest.
times_changed = Signal()
