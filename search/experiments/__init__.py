"""The four experiments of Henderson and Izquierdo (2016), on the engine alone."""
