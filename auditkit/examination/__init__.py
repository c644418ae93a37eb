"""Ask one fitted model what it predicts when its inputs are altered."""
