"""From a source in solutions/ to its questions, their answer keys and the student notebook."""
