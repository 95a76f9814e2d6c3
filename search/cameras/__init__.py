"""A camera's files in corrected time, and the activity in them."""
