"""Rules that judge a supervisor's call as a whole. They never see syntax."""
