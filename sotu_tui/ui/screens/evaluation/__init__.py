"""The Evaluation screen: which K can we ship, and did my change help?"""
