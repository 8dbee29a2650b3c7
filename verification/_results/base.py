"""What every stored record has in common."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Unknown keys are skipped, because a later release may add some to a format.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="ignore")
