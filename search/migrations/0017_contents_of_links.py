"""Links that exist keep their whole search, unredacted, and are given their seals."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from search.models.shares import make_seal


def seal_links(apps: Any, _editor: Any) -> None:
    for share in apps.get_model("search.Share").objects.filter(revoked=None):
        share.seal = make_seal(share.token)
        share.save(update_fields=["seal"])


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0016_subjects"),
    ]

    operations = [
        migrations.AddField(
            model_name="share",
            name="chosen",
            field=models.JSONField(
                help_text="Ids of hits, or of a subject's sightings. None: the whole search.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="share",
            name="redacted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="share",
            name="seal",
            field=models.BigIntegerField(
                default=0, editable=False, help_text="As `make_seal` gave it."
            ),
        ),
        migrations.AddField(
            model_name="share",
            name="subject",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="shares",
                to="search.subject",
            ),
        ),
        migrations.AlterField(
            model_name="share",
            name="search",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="shares",
                to="search.searchjob",
            ),
        ),
        migrations.RunPython(seal_links, migrations.RunPython.noop),
    ]
