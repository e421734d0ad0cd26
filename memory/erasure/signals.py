from django.dispatch import Signal

erasing = Signal()
"""For the layers above that hold text. It has `principal`, `private`, `texts` and `traces`."""

erasing_subject = Signal()
"""The same for all that is one subject's. It has `principal`, which is about that subject."""
