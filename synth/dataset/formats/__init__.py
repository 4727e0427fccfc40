"""One module for each kind of dataset file, imported when it is first met."""
