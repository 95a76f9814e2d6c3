import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0003_assumptions_of_earlier_videos"),
        ("search", "0002_cancelling_and_assumptions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Track",
            fields=[
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("token", models.UUIDField(editable=False, null=True)),
                ("holder", models.CharField(blank=True, max_length=300)),
                ("lease_expires", models.DateTimeField(editable=False, null=True)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(editable=False, null=True)),
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("frame", models.PositiveIntegerField()),
                ("time", models.FloatField()),
                ("box", models.JSONField(help_text="x, y, width and height.")),
                ("detections_name", models.CharField(blank=True, max_length=1024)),
                ("detections_sha256", models.CharField(blank=True, max_length=64)),
                (
                    "needs_detections",
                    models.BooleanField(default=False, help_text="It failed for lack of them."),
                ),
                ("before", models.CharField(blank=True, max_length=16)),
                ("after", models.CharField(blank=True, max_length=16)),
                ("first_frame", models.PositiveIntegerField(help_text="If it was cut.", null=True)),
                ("last_frame", models.PositiveIntegerField(help_text="If it was cut.", null=True)),
                ("start", models.FloatField(null=True)),
                ("end", models.FloatField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("steps", models.BinaryField()),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracks",
                        to="indexing.video",
                    ),
                ),
            ],
            options={
                "ordering": ["-created"],
            },
        ),
        migrations.AddField(
            model_name="searchjob",
            name="own_frames",
            field=models.JSONField(
                help_text="The first and last frame of the track, which are not searched.",
                null=True,
            ),
        ),
        migrations.CreateModel(
            name="GivenDetections",
            fields=[
                (
                    "track",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="search.track",
                    ),
                ),
                ("rows", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="searchjob",
            name="track",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="search.track",
            ),
        ),
    ]
