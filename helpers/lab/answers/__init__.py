"""Does the customer get a right answer?"""
