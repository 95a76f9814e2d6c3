"""What holds for every request: middleware, TLS, the API's conventions and the health check."""
