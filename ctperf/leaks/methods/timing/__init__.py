"""The timing method: a paired sequential test of a fixed class of inputs against a random one.

Start at `sequential`, which explains the test, and `martingales`, which has its mathematics. The
samplers measure pairs of times, `live` feeds them to the test, and `conclusion` makes the result.
"""
