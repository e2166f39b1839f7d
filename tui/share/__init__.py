"""The live page: a front end for browsers, with a Watch link and a Try link.

`server` lets a request in and hands its socket to a link. `chat` turns the audience's view into
a list of HTML nodes, `feed` keeps that list up with a session, and each `viewer` is sent the end
of the list that it lacks. Only a `visitor` can send anything to a session.
"""
