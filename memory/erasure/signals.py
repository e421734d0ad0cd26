from django.dispatch import Signal

erasing = Signal()
"""For the layers above that hold text. It has `principal`, `private`, `texts` and `traces`."""
