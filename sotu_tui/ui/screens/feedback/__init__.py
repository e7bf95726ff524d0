"""The Feedback screen: what did people say, and do the labels hold up?"""
