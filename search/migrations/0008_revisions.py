from django.db import migrations, models

APPEARANCE = ("time", "start", "end", "box", "path")
MEASUREMENTS = {
    "judgement": APPEARANCE,
    "sighting": APPEARANCE,
    "searchjob": ("box", "examples"),
    "track": ("time", "start", "end", "box"),
    "coveredsource": (),
    "givendetections": (),
}


class Migration(migrations.Migration):
    dependencies = [("search", "0007_sightings_without_verdicts")]

    operations = [
        *(
            migrations.RenameField(model, name, f"stored_{name}")
            for model, names in MEASUREMENTS.items()
            for name in names
        ),
        *(
            migrations.AddField(
                model,
                "revision",
                models.PositiveIntegerField(default=0, help_text="The video's, when measured."),
            )
            for model in MEASUREMENTS
        ),
    ]
