"""What every study stands on, and no student need read: arrays, designs, models and errors."""
