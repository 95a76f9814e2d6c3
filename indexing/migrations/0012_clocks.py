import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def check_stored_footage(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Its clocks are read in the background, and change no time that it has."""
    Video, ClockJob = (apps.get_model("indexing", name) for name in ("Video", "ClockJob"))
    database = schema_editor.connection.alias
    ids = Video.objects.using(database).exclude(frame_count=None).values_list("pk", flat=True)
    jobs = [ClockJob(video_id=pk, keeps_times=True) for pk in ids]
    ClockJob.objects.using(database).bulk_create(jobs)


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0011_recheck_stored_footage"),
    ]

    operations = [
        migrations.AddField(
            model_name="still",
            name="overruled",
            field=models.JSONField(
                editable=False,
                help_text="The time and source that the picture's replaced.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="still",
            name="sidecar",
            field=models.JSONField(editable=False, help_text="Its name and time.", null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="clock_knots",
            field=models.JSONField(default=list, help_text="Where the clock jumps or drifts."),
        ),
        migrations.AddField(
            model_name="video",
            name="overruled",
            field=models.JSONField(
                editable=False,
                help_text="The time and source that the picture's replaced.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="sidecar",
            field=models.JSONField(editable=False, help_text="Its name and time.", null=True),
        ),
        migrations.AlterField(
            model_name="still",
            name="source_in_file",
            field=models.CharField(
                blank=True,
                choices=[
                    ("metadata", "the file's metadata"),
                    ("exif", "EXIF"),
                    ("sidecar", "a sidecar file"),
                    ("name", "the file's name"),
                    ("folder", "the file's folder and name"),
                    ("picture", "the clock in the picture"),
                    ("user", "a person"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="video",
            name="source_in_file",
            field=models.CharField(
                blank=True,
                choices=[
                    ("metadata", "the file's metadata"),
                    ("exif", "EXIF"),
                    ("sidecar", "a sidecar file"),
                    ("name", "the file's name"),
                    ("folder", "the file's folder and name"),
                    ("picture", "the clock in the picture"),
                    ("user", "a person"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="ClockJob",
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
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="The video's, when measured."),
                ),
                (
                    "readings",
                    models.JSONField(
                        default=list, help_text="One for a video, or one for each still."
                    ),
                ),
                ("stretches", models.JSONField(default=list)),
                (
                    "keeps_times",
                    models.BooleanField(default=False, help_text="The picture replaces no time."),
                ),
                (
                    "date_order",
                    models.CharField(blank=True, help_text="As a member has said.", max_length=3),
                ),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("dated", "nothing else gave a time"),
                            ("agrees", "Agrees"),
                            ("disagrees", "Disagrees"),
                            ("ambiguous", "the date could be read in several ways"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "finding",
                    models.JSONField(
                        default=dict, help_text="The reading that shows the verdict best."
                    ),
                ),
                (
                    "proofs",
                    models.JSONField(
                        default=list, help_text="Readings whose date has only one order."
                    ),
                ),
                (
                    "retimed",
                    models.DateTimeField(help_text="When it last changed a time.", null=True),
                ),
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="clock",
                        to="indexing.video",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(check_stored_footage, migrations.RunPython.noop),
    ]
