"""Keep a web process's queues bounded, and one team from filling them.

All of it runs on the event loop, so it needs no locks.
"""
