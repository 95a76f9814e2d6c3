"""Downloads the models' weights. Nothing else in the project uses the network."""

from indexing.networks import building, store


def fetch() -> None:
    from huggingface_hub import hf_hub_download

    for model in store.MODELS:
        if not store.graph_path(model):
            if not store.weights_path(model):
                place = store.folder() / model.repository
                hf_hub_download(
                    model.repository, store.WEIGHTS, revision=model.revision, local_dir=place
                )
            building.build(model)
