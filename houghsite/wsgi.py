"""The WSGI application."""

from houghsite.cli import set_up
from houghsite.web.handler import BorrowingHandler

set_up()
application = BorrowingHandler()
