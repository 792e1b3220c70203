"""Slides, handouts and the course site, all made from the lesson sources.

``running`` executes a lesson, ``document`` joins its prose to its outputs, and ``deck`` cuts that
into slides. ``reveal``, ``pdf``, ``powerpoint`` and ``site`` each write one format.
``commands`` drives them, through ``cache``.
"""
