"""Makes `descriptor.npz`, the patch descriptor's weights. The product never imports this."""
