"""Failures that are nobody's fault and pass: a full disk, or a server that is away."""

import errno

from botocore import exceptions as boto
from django.db import InterfaceError, OperationalError

_AWAY = (ConnectionError, OperationalError, InterfaceError, boto.ConnectionError)


def is_outage(error: BaseException | None) -> bool:
    if error is None:
        return False
    if isinstance(error, boto.ClientError):
        return bool(error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500)
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    is_away = isinstance(error, (*_AWAY, boto.HTTPClientError, boto.IncompleteReadError))
    return is_full or is_away or is_outage(error.__cause__ or error.__context__)
