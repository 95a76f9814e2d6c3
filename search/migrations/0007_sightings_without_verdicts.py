from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("search", "0006_earlier_judgements")]

    operations = [
        migrations.RemoveField(
            model_name="sighting",
            name="judged",
        ),
        migrations.RemoveField(
            model_name="sighting",
            name="judged_by",
        ),
        migrations.RemoveField(
            model_name="sighting",
            name="note",
        ),
        migrations.RemoveField(
            model_name="sighting",
            name="verdict",
        ),
    ]
