from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db.models import F

RIGHT = "a long and right password"


@pytest.mark.parametrize("url", ["/accounts/login/", "/admin/login/"])
def test_guessing_locks_one_name_out_for_a_while(data_dir, client, url):
    for name in ("guessed", "colleague"):
        User.objects.create_superuser(name, password=RIGHT)

    def attempt(name, password):
        client.cookies.clear()
        return client.post(url, {"username": name, "password": password}).status_code

    assert [attempt("guessed", "wrong") for _ in range(5)] == [200] * 4 + [429]
    assert attempt("guessed", RIGHT) == 429
    assert attempt("colleague", RIGHT) == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert attempt("guessed", RIGHT) == 302


def test_a_password_is_changed_only_with_the_old_one(data_dir, client):
    user = User.objects.create_user("someone", password=RIGHT)
    client.force_login(user)
    new = {"new_password1": "another long one", "new_password2": "another long one"}
    for old, now in [("wrong", RIGHT), (RIGHT, "another long one")]:
        client.post("/accounts/password/", {"old_password": old, **new})
        assert User.objects.get().check_password(now)
