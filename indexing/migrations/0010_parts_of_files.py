import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0009_one_spelling_a_camera"),
    ]

    operations = [
        migrations.AddField(
            model_name="still",
            name="page",
            field=models.PositiveIntegerField(
                default=0, help_text="Which of its file's pictures it is."
            ),
        ),
        migrations.AddField(
            model_name="still",
            name="unread",
            field=models.TextField(
                blank=True, help_text="What of its file is not searched, and why."
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="archive_sha256",
            field=models.CharField(
                blank=True,
                db_index=True,
                help_text="If it came in one.",
                max_length=64,
                verbose_name="zip's SHA-256",
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="label",
            field=models.CharField(blank=True, help_text="Ends a part's name.", max_length=100),
        ),
        migrations.AddField(
            model_name="video",
            name="parent",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="parts",
                to="indexing.video",
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="part",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="video",
            name="part_count",
            field=models.PositiveIntegerField(default=0, help_text="Deleted ones included."),
        ),
        migrations.AddField(
            model_name="video",
            name="unread_seconds",
            field=models.FloatField(
                default=0, help_text="An estimate of the footage in its file that no source holds."
            ),
        ),
        migrations.CreateModel(
            name="RecheckJob",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rechecks",
                        to="indexing.video",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
