"""What a file's language says of it: definitions, comments and embedded languages."""
