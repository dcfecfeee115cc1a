"""Nashpy's three methods.

snecheck guard nash examples/adapters/nashpy_adapter.py:support_enumeration --complete
"""

import nashpy


def support_enumeration(row, column):
    return nashpy.Game(row, column).support_enumeration()


def vertex_enumeration(row, column):
    return nashpy.Game(row, column).vertex_enumeration()


def lemke_howson(row, column):
    return [nashpy.Game(row, column).lemke_howson(initial_dropped_label=0)]
