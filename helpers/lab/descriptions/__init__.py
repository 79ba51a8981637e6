"""Does rewording a description change the plans?"""
