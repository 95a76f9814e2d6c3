"""Users and cases in the admin."""

from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.test import Client

from indexing.cases.services import open_case
from indexing.models import AuditEntry, Case

USERS, CASES = "/admin/auth/user/", "/admin/indexing/case/"
PASSWORD = "a long enough phrase"
TWICE = {"password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}


def story(case=None):
    entries = AuditEntry.objects.filter(case=case).exclude(username="").order_by("pk")
    return list(entries.values_list("username", "action", "subject"))


def test_a_users_life_is_logged_and_a_superuser_joins_the_demo(data_dir, admin_client):
    demo, group = open_case(None, "Demo"), Group.objects.create(name="Readers")
    admin_client.post(f"{USERS}add/", {"username": "new", **TWICE})
    user = User.objects.get(username="new")
    fields = {"username": "new", "date_joined_0": "2024-03-01", "date_joined_1": "12:00"}
    rights = {"is_active": "on", "is_superuser": "on", "groups": group.pk}
    admin_client.post(f"{USERS}{user.pk}/change/", fields | rights)
    assert demo.members.contains(user)
    admin_client.post("/admin/authtoken/tokenproxy/add/", {"user": user.pk})
    key = user.auth_token.key
    admin_client.post(f"{USERS}{user.pk}/delete/", {"post": "yes"}, follow=True)

    assert story(demo) == [("admin", "admitted", "new"), ("admin", "removed", "new")]
    assert [entry[1:] for entry in story()] == [
        ("account added", "user new"),
        *[("account changed", "user new")] * 2,
        ("account added", "token of new"),
        ("account deleted", "token of new"),
        ("account deleted", "user new"),
    ]
    page = admin_client.get("/admin/indexing/auditentry/").text
    assert "token of new" in page and key not in page
    call_command("createsuperuser", username="shell", email="", interactive=False, verbosity=0)
    assert AuditEntry.objects.filter(subject="user shell", username="").exists()


def test_deleting_users_leaves_no_case_without_a_member(data_dir, admin_client):
    first, second = map(User.objects.create_user, ("first", "second"))
    case = open_case(first, "Heron")
    case.members.add(second)
    both = {"action": "delete_selected", "_selected_action": [first.pk, second.pk], "post": "yes"}
    assert "only active member" in admin_client.post(USERS, both, follow=True).text
    assert case.members.count() == 2
    for user in (first, second):
        admin_client.post(f"{USERS}{user.pk}/delete/", {"post": "yes"})
    assert list(case.members.all()) == [second]


def test_a_new_password_lifts_a_lock_out(data_dir, admin_client):
    user = User.objects.create_user("member")

    def sign_in(password):
        return Client().post("/accounts/login/", {"username": "member", "password": password})

    assert [sign_in("wrong").status_code for _ in range(5)][-1] == 429
    admin_client.post(f"{USERS}{user.pk}/password/", TWICE)
    assert sign_in(PASSWORD).status_code == 302
    assert AuditEntry.objects.first().details == {"password": "replaced"}


def test_the_admin_opens_a_case_and_changes_its_members(data_dir, admin_client, admin_user):
    member = User.objects.create_user("member")
    fields = {"name": "Heron", "time_zone": "London", "members": [admin_user.pk, member.pk]}
    assert admin_client.post(f"{CASES}add/", fields).status_code == 302
    case = Case.objects.get(time_zone="Europe/London")
    assert "admin, member" in admin_client.get(CASES, {"q": "member"}).text
    change = f"{CASES}{case.pk}/change/"
    assert admin_client.post(change, fields | {"members": []}).status_code == 200
    admin_client.post(change, fields | {"members": [admin_user.pk], "on_hold": "on"})
    assert [entry[1] for entry in story(case)] == ["opened", "admitted", "removed", "held"]
