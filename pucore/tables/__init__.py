"""A user's table: reading it, the roles of its columns, encoding and export."""
