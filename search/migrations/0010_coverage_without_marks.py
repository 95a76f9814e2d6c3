from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("search", "0009_revisions_of_earlier_rows")]

    operations = [
        migrations.RemoveField("coveredsource", "rate_corrected"),
        migrations.RemoveField("coveredsource", "shape_corrected"),
    ]
