"""What does a schema enforce?"""
