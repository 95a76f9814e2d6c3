"""What members say of sightings. A judgement stays with the frame and box that were judged."""
