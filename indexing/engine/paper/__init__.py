"""The forest of Henderson and Izquierdo (2016). docs/paper.md lists the gaps that we filled."""
