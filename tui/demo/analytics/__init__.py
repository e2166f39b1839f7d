"""World development: a scripted data agent that runs real SQL."""
