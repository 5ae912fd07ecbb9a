// It shifts the number of each later file.
