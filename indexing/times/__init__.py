"""When footage was recorded: times from people and from files, and corrections to clocks."""
