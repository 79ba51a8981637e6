"""Reading a user's inquiries, and writing rows."""
