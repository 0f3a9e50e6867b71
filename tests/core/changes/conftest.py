from tests.features.share.conftest import added, upstream

__all__ = ["added", "upstream"]
