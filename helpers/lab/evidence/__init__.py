"""Does an evidence field make an agent check its work?"""
