import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0005_messages_of_moved_tasks"),
    ]

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("across", models.FloatField(default=1)),
                ("down", models.FloatField(default=1)),
                ("is_reshaped", models.BooleanField()),
                ("is_retimed", models.BooleanField()),
                ("packed_times", models.BinaryField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="indexing.video",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("video", "number"), name="one_revision_a_number"
                    )
                ],
            },
        ),
    ]
