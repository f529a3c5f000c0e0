"""Uploads, trains and estimates through the client that openapi-python-client has just made of the document."""

import io
import os

from effortcast_client import AuthenticatedClient, models
from effortcast_client.api.datasets import upload
from effortcast_client.api.estimates import estimate, estimate_batch
from effortcast_client.api.models import train
from effortcast_client.types import File

client = AuthenticatedClient(os.environ["EFFORTCAST_URL"], os.environ["EFFORTCAST_KEY"])
history = "id,kloc,effort\n" + "".join(f"P{size},{size},{size * (9 + size % 3)}\n" for size in range(5, 65))

for name, wrap in [("bids", lambda file: file), ("in-a-form", models.Form)]:
    dataset = upload.sync(client=client, name=name, target="effort", body=wrap(File(io.BytesIO(history.encode()))))
    assert dataset.rows == 60, dataset

model = train.sync(client=client, body=models.TrainingRequest(dataset="bids"), prefer="wait=300", idempotency_key="1")
assert model.status == "ready", model

one = estimate.sync(client=client, model="bids", cl=[0.9], features=models.EstimateFeatures.from_dict({"kloc": "40"}))
assert one.intervals[0].lower < 400 < one.intervals[0].upper < 600, one

request = models.BatchRequest.from_dict({"model": "bids", "total": True, "projects": [{"kloc": 40}, {"kloc": 10}]})
batch = estimate_batch.sync(client=client, body=request)
assert batch.estimates[0].estimate == one.estimate and 450 < batch.total.estimate < 550, batch

assert estimate.sync(client=client, model="none").code == "not_found"
