"""Every line that holds a name. The index gives the files, and their present text gives the lines."""
