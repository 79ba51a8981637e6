"""What the engines share. Start with engine.py, which says what an engine is, and client.py, which calls one."""
