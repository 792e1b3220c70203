"""Grade a class. ``batch.grade`` is the way in.

``submissions`` reads the download, ``schemes`` say what is right, ``marker`` runs each notebook in
the ``sandbox``, and ``outputs`` makes the files that ``store`` then writes.
"""
