"""This class keeps the bytes of files in S3, or in any service that speaks its protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from ..domain.errors import ConfigError
from ..domain.files import StoredFile
from ..domain.settings import Settings
from ..domain.settings.server import is_loopback


class InBucket:
    def __init__(self, settings: Settings) -> None:
        if not (settings.s3_bucket and settings.s3_access_key and settings.s3_secret_key):
            raise ConfigError(
                "S3 storage needs HANDIWORK_S3_BUCKET, HANDIWORK_S3_ACCESS_KEY and "
                "HANDIWORK_S3_SECRET_KEY."
            )
        self._bucket, self._prefix = settings.s3_bucket, settings.s3_prefix
        local = is_loopback(urlsplit(settings.s3_endpoint or "").hostname or "")
        config = Config(
            connect_timeout=5,
            read_timeout=60,
            retries={"mode": "standard"},
            proxies={} if local else None,
            s3={"addressing_style": settings.s3_addressing},
            # Many compatible services refuse the checksums that Amazon's client adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with self._explained():
            self._client: Any = boto3.Session().client(
                "s3",
                endpoint_url=settings.s3_endpoint,
                region_name=settings.s3_region,
                aws_access_key_id=settings.s3_access_key.get_secret_value(),
                aws_secret_access_key=settings.s3_secret_key.get_secret_value(),
                config=config,
            )
            self._client.head_bucket(Bucket=self._bucket)

    def put(self, file: StoredFile, data: bytes) -> None:
        with self._explained():
            self._client.put_object(**self._place(file), Body=data)

    def get(self, file: StoredFile) -> bytes | None:
        with self._explained():
            try:
                return self._client.get_object(**self._place(file))["Body"].read()
            except self._client.exceptions.NoSuchKey:
                return None

    def remove(self, file: StoredFile) -> None:
        with self._explained():
            self._client.delete_object(**self._place(file))

    def _place(self, file: StoredFile) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + file.id}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            raise ConfigError(
                f"Cannot use the bucket {self._bucket!r}. Check HANDIWORK_S3_*. ({error})"
            ) from None
