import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0003_assumptions_of_earlier_videos"),
        ("search", "0004_search_parts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Cut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author_name", models.CharField(blank=True, max_length=150)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("first_frame", models.PositiveIntegerField(null=True)),
                ("last_frame", models.PositiveIntegerField(null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("frame", models.PositiveIntegerField()),
                ("time", models.FloatField()),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
                ("box", models.JSONField(help_text="x, y, width and height.")),
                ("path", models.JSONField(default=list, help_text="Rows of a time and a box.")),
                ("score", models.FloatField()),
                (
                    "strength",
                    models.CharField(
                        choices=[("likely", "Likely"), ("possible", "Possible")], max_length=16
                    ),
                ),
                ("support", models.BinaryField()),
                ("author_name", models.CharField(blank=True, max_length=150)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject", models.UUIDField(db_index=True, help_text="As that of a search.")),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("confirmed", "Confirmed"), ("rejected", "Rejected")],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=2000)),
                (
                    "note_cases",
                    models.JSONField(
                        default=list,
                        help_text="The ids of the cases whose common members may read the note.",
                    ),
                ),
                ("client", models.CharField(blank=True, max_length=64)),
                ("sequence", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.RemoveIndex(
            model_name="sighting",
            name="hits_by_kind",
        ),
        migrations.RemoveField(
            model_name="searchpart",
            name="effort",
        ),
        migrations.AddField(
            model_name="searchjob",
            name="more",
            field=models.BooleanField(default=False, help_text="The limit cut the list of hits."),
        ),
        migrations.AddField(
            model_name="searchjob",
            name="subject",
            field=models.UUIDField(
                db_index=True,
                default=uuid.uuid4,
                help_text="Searches for the same thing have the same one, and so share their judgements.",
            ),
        ),
        migrations.AddField(
            model_name="searchjob",
            name="views_cut_off",
            field=models.BooleanField(
                default=False,
                help_text="Its track was cut, and then deleted, so no views can be trusted.",
            ),
        ),
        migrations.AddField(
            model_name="sighting",
            name="recalled",
            field=models.BooleanField(
                default=False, help_text="It is listed because it was judged in an earlier search."
            ),
        ),
        migrations.AlterField(
            model_name="searchjob",
            name="image_sha256",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="sighting",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="indexing.video",
            ),
        ),
        migrations.AddIndex(
            model_name="sighting",
            index=models.Index(fields=["search", "strength"], name="hits_by_strength"),
        ),
        migrations.AddField(
            model_name="cut",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="cut",
            name="track",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="cuts", to="search.track"
            ),
        ),
        migrations.AddField(
            model_name="judgement",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="judgement",
            name="still",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="indexing.still",
            ),
        ),
        migrations.AddField(
            model_name="judgement",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="indexing.video",
            ),
        ),
        migrations.AddConstraint(
            model_name="cut",
            constraint=models.UniqueConstraint(fields=("track", "author"), name="one_cut_a_member"),
        ),
    ]
