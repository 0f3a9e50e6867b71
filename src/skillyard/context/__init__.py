"""What skills cost a model's context, and search as the way to keep that small."""
