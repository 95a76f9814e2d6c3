from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0013_watched_files"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="clockjob",
            name="date_order",
        ),
    ]
