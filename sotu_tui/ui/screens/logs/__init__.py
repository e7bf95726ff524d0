"""The Logs screen: a diagnosis of an agent's turns, and the queue that labels them."""
