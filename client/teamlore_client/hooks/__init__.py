"""The loop, written once for every editor.

An editor waits for each hook, whose time goes mostly on imports. So what few hooks need, such as
`subprocess`, is imported where it is used.
"""
