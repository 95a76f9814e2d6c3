from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("indexing", "0015_holds_and_closing"),
    ]

    operations = [
        migrations.AddField(
            model_name="visit",
            name="bag",
            field=models.FloatField(default=0, help_text="How sure it is that they carry one."),
        ),
        migrations.AddField(
            model_name="visit",
            name="colours",
            field=models.BinaryField(help_text="Packed. Null in an older index.", null=True),
        ),
        migrations.AddField(
            model_name="visit",
            name="directions",
            field=models.CharField(blank=True, help_text="Blank if not known.", max_length=32),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                fields=["index", "start", "end", "kind", "directions", "bag", "colours"],
                name="visits_to_browse",
            ),
        ),
    ]
