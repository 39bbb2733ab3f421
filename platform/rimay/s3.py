"""Files in an S3 store, which only the site's own processes ever talk to."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import ClientError
from django.core.exceptions import ImproperlyConfigured
from django.core.files import File
from storages.backends.s3 import S3Storage

_READ_WHOLE = 2 * 1024**2


class _Object(io.RawIOBase):
    """Reads an object as it comes. django-storages would first copy all its gigabytes to disk."""

    def __init__(self, client: Any, where: dict[str, str], begun: dict[str, Any]) -> None:
        self.client, self.where = client, where
        self.body, self.size = begun["Body"], begun["ContentLength"]
        self.position = self.body_at = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        if self.position != self.body_at:
            self.body.close()
            rest = f"bytes={self.position}-"
            self.body = self.client.get_object(**self.where, Range=rest)["Body"]
        content = self.body.read(len(buffer))
        buffer[: len(content)] = content
        self.position = self.body_at = self.position + len(content)
        return len(content)

    def close(self) -> None:
        self.body.close()
        super().close()


class S3Store(S3Storage):  # type: ignore[misc]
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        bucket, _slash, prefix = parts.path.strip("/").partition("/")
        # With no key of its own, boto3 would look for one on the machine and the network.
        if not (parts.scheme in ("http", "https") and parts.username and parts.password and bucket):
            raise ImproperlyConfigured("S3_URL must be like https://KEY:SECRET@HOST/BUCKET")
        super().__init__(
            endpoint_url=f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
            access_key=unquote(parts.username),
            secret_key=unquote(parts.password),
            security_token=None,
            bucket_name=bucket,
            location=prefix,
            region_name=parse_qs(parts.query).get("region", ["us-east-1"])[0],
            object_parameters={"ContentType": "application/octet-stream"},
            transfer_config=TransferConfig(use_threads=False, preferred_transfer_client="classic"),
            client_config=Config(
                s3={"addressing_style": "path"},
                connect_timeout=3,
                read_timeout=20,
                retries={"mode": "standard", "total_max_attempts": 2},
                max_pool_connections=32,
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        )
        self._shared: Any = None

    @property
    def connection(self) -> Any:
        """Only its client is used, which threads may share. One each would cost 100 ms each."""
        self._shared = self._shared or super().connection
        return self._shared

    def _where(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}

    def _open(self, name: str, mode: str = "rb") -> File:
        client = self.connection.meta.client
        try:
            begun = client.get_object(**self._where(name))
        except client.exceptions.NoSuchKey as error:
            raise FileNotFoundError(f"the store has no {name}") from error
        if begun["ContentLength"] <= _READ_WHOLE:
            return File(io.BytesIO(begun["Body"].read()), name)
        file = File(io.BufferedReader(_Object(client, self._where(name), begun), 256 * 1024), name)
        file.size = begun["ContentLength"]
        return file

    def prepare(self) -> None:
        client = self.connection.meta.client
        try:
            client.head_bucket(Bucket=self.bucket_name)
        except ClientError:
            with suppress(client.exceptions.BucketAlreadyOwnedByYou):
                client.create_bucket(Bucket=self.bucket_name)

    def names(self, folder: str = "") -> Iterator[str]:
        start = f"{self.location}/" if self.location else ""
        pages = self.connection.meta.client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.bucket_name, Prefix=start + folder):
            yield from (each["Key"].removeprefix(start) for each in page.get("Contents", ()))
