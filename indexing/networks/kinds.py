"""The kinds of thing that the detector tells apart."""

from enum import StrEnum
from typing import Literal

Group = Literal["person", "vehicle"]


class Kind(StrEnum):
    """Arrays hold a kind as its index in `list(Kind)`, so add new ones at the end."""

    PERSON = "person"
    CAR = "car"
    VAN = "van"  # or lorry
    BUS = "bus"
    TWO_WHEELER = "two-wheeler"

    @property
    def group(self) -> Group:
        return "person" if self is Kind.PERSON else "vehicle"
