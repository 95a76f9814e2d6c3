"""The WSGI application."""

from django.core.handlers.wsgi import WSGIHandler

from houghsite.cli import set_up

set_up()
application = WSGIHandler()
